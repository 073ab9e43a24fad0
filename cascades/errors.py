"""The one exception that stands for a problem the user can put right."""


class UcascadeError(Exception):
    """Bad input or a missing resource. The message names the thing and the cause."""
