"""What is studied: a source, its roles and settings, and the rows and arrays that they select."""
