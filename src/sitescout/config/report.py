"""Settings of the report."""

from sitescout.config.base import Section


class Report(Section):
    """The report."""
