"""Settings of the revenue model."""

from typing import Literal

from pydantic import Field

from sitescout.config.base import Section, Year
from sitescout.config.catchments import Catchment, Portfolio


class Revenue(Section):
    """The revenue model."""

    catchment: Catchment = Field(default_factory=Catchment)
    """The area that a site draws on."""
    portfolio: Portfolio = Field(default_factory=Portfolio)
    """Cannibalisation, and the choice of several candidates together."""
    selector: Literal["lasso", "stability", "boruta"] = "lasso"
    """Which selector may narrow the model's features. All three are reported. Boruta is the
    slowest by far."""
    stability_threshold: float = Field(0.6, gt=0, le=1)
    """The share of resamples on which stability selection must pick a feature."""
    boruta_rounds: int = Field(30, ge=10, le=500)
    """The most rounds that Boruta takes."""
    tuning_trials: int | None = Field(None, ge=0, le=500)
    """Forest shapes to try; 0 turns tuning off. Default: 12 for 400 to 3,000 stores, else 6."""
    folds: int = Field(10, ge=3, le=20)
    """Folds of the cross-validation that scores the model."""
    repeats: int | None = Field(None, ge=1, le=50)
    """Passes of cross-validation behind the verdict; those after the first have 5 folds and
    no tuning.
    Default: 6 under 80 stores, 2 over 3,000, else 3."""
    test_share: float = Field(0.3, ge=0.1, le=0.5)
    """The share held out by the single split that is shown beside cross-validation."""
    coverage: float = Field(0.8, ge=0.5, le=0.95)
    """The share of sites whose revenue should fall between `low` and `high`."""
    year: Year | None = None
    """The year of the sales. Default: the city's latest, or last year if that hasn't ended."""
    min_months: int = Field(12, ge=1, le=12)
    """Stores with fewer months of revenue are left out; the others are scaled to a year."""
    recent_years: int = Field(2, ge=0, le=50)
    """A store is a recent opening if it opened at most this many years before the latest year."""
    similar_stores: int = Field(5, ge=1, le=50)
    """How many similar stores to list for each candidate."""
    seed: int = Field(0, ge=0, le=1_000_000)
    """Seeds the folds, the forests and the search."""

    def reach_m(self) -> float:
        """How far from its site a catchment can extend."""
        return self.catchment.reach_m()
