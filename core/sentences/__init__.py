"""Every sentence that a patient is told. The screen and the handout both show these."""
