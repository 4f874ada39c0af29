"""Settings of the forecast and its shortlist."""

from pydantic import Field

from sitescout.config.base import Section


class Forecast(Section):
    """The forecast and the shortlist."""

    sites: int = Field(10, ge=1, le=1000)
    """Sites on the shortlist."""
    spacing_m: float | None = Field(None, ge=0)
    """The least distance from an own store, and between picks. Default: a cell's width."""
    near_road_m: float | None = Field(None, gt=0)
    """Pick only cells this near a main road."""
    match_m: float = Field(100, ge=0)
    """A store this near one of the earlier snapshot is the same store."""
    weights: dict[str, float] = Field(default_factory=dict)
    """A scorecard: weights over categories and layers, backtested beside the forecast."""
