"""Settings of the forecast and its shortlist."""

from typing import Literal

from pydantic import Field

from sitescout.config.base import Section


class Forecast(Section):
    """The forecast and the shortlist."""

    sites: int = Field(10, ge=1, le=1000)
    """Sites on the shortlist."""
    spacing_m: float | None = Field(None, ge=0)
    """Picks are further than this from own stores and from each other. Default: a cell's width."""
    near_road_m: float | None = Field(None, gt=0)
    """Pick only cells this near a main road."""
    competitors_m: float | None = Field(None, gt=0)
    """Competitors this near a site are counted. Default: a cell's width."""
    match_m: float = Field(100, ge=0, le=5000)
    """A store this near one of the earlier snapshot can be the same store."""
    weights: dict[str, float] = Field(default_factory=dict)
    """A scorecard: weights over categories, layers and `road_access`, backtested like the
    forecast."""
    rank_by: Literal["forecast", "scorecard"] = "forecast"
    """What orders the shortlist."""
