"""Settings of downloads."""

from sitescout.config.base import Section


class Fetch(Section):
    """Downloads and their store."""

    snapshots: str = "snapshots"
    """The folder that keeps downloads, relative to the config file."""
