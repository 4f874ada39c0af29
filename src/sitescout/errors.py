"""The one kind of error that is the user's to fix."""

# The command shows the lines of a job's output that start like this, and hides the rest.
NOTE_PREFIX = "sitescout: "
ERROR_PREFIX = f"{NOTE_PREFIX}error: "


class InputError(ValueError):
    """A config, file or service answer that can't be used.

    The message names the file or key, the bad value and the fix.
    """
