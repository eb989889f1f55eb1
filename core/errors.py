"""The one exception that users meet."""


class DataError(ValueError):
    """A refusal. The message gives the cause and the remedy."""

    def __init__(self, plain: str, hint: str = "") -> None:
        """A `hint` names keywords or options. It is for programs, and no page shows it."""
        super().__init__(f"{plain} {hint}" if hint else plain)
        self.plain = plain
        self.hint = hint
