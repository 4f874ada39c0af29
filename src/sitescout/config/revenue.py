"""Settings of the revenue model."""

from pydantic import Field

from sitescout.config.base import Section
from sitescout.config.catchments import Catchment, Portfolio


class Revenue(Section):
    """The revenue model."""

    catchment: Catchment = Field(default_factory=Catchment)
    """The area that a site draws on."""
    portfolio: Portfolio = Field(default_factory=Portfolio)
    """Cannibalisation, and the choice of several candidates together."""

    def reach_m(self) -> float:
        """How far from its site a catchment can extend."""
        return self.catchment.reach_m()
