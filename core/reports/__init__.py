"""Documents to take away: the handout, the model report and scored lists."""
