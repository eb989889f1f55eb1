"""The formats of saved models and studies. Nothing here knows the classes that they store."""
