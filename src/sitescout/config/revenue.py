"""Settings of the revenue model."""

from sitescout.config.base import Section


class Revenue(Section):
    """The revenue model."""

    def reach_m(self) -> float:
        """How far from its site a catchment can extend."""
        return 15_000
