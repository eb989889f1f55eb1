"""What every page uses: the server, the visit and its study, widgets and the live panel."""
