"""What the pages share: the server, the visit, the frame, widgets and the live panel."""
