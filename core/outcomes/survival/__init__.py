"""The time to an event, where patients were followed for unequal times."""
