"""The saved model's format and its migrations. Nothing here knows the classes that fit a model."""
