"""The one exception that users meet."""


class DataError(ValueError):
    """A refusal. The message gives the cause and the remedy."""
