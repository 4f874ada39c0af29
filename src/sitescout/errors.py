"""The one kind of error that is the user's to fix."""


class InputError(ValueError):
    """A config, file or service answer that can't be used.

    The message names the file or key, the bad value and the fix.
    """
