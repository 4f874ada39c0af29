"""Settings of the density study. The defaults are the paper's."""

from typing import Literal

from pydantic import Field

from sitescout.config.base import LonLat, Section

# The work of a density grows with the square of this.
MAX_RADIUS_CELLS = 200


class Study(Section):
    """The density study."""

    seeds: int = Field(50, ge=1, le=10_000)
    """Random splits to average over."""
    seeds_per_job: int = Field(50, ge=1)
    """Seeds in one job. Results don't depend on it."""
    test_share: float = Field(0.3, gt=0, lt=1)
    """The share of cells held out in a random split."""
    cell_m: float = Field(500, ge=1)
    """The width of a grid cell."""
    grid_shift: tuple[float, float] = (0, 0)
    """Moves the grid's origin west and south, in cells, to see how much results hang on it."""
    radius_m: float | None = Field(None, gt=0, le=100_000)
    """One kernel radius for all densities. Default: ArcGIS's rule, for each category and year."""
    min_radius_cells: float = Field(1.5, ge=0, le=MAX_RADIUS_CELLS)
    """The floor under a default radius, in grid cells."""
    raster_cells: int = Field(250, ge=10, le=5000)
    """Pixels along the shorter side of a density raster."""
    edge: Literal["auto", "margin", "correct", "clip"] = "auto"
    """At the boundary: use the points beyond it, correct for their absence, or do neither.
    `auto` corrects each file that stops there."""
    max_categories: int = Field(40, ge=2, le=200)
    """Past this, the smallest categories merge into `other`."""
    centre: LonLat | None = None
    """The centre of the rings, as WGS84 longitude and latitude. Default: the stores' median."""
    ring_m: float = Field(2000, ge=1)
    """The width of a ring."""
    importance: Literal["impurity", "permutation"] = "impurity"
    """The importance that pruning goes by."""
    prune_below: float = Field(0.005, ge=0, lt=1)
    """Features with a smaller share of the importance are dropped."""
    trees: int = Field(50, ge=1, le=5000)
    """Trees in a forest."""
    split_feature_share: float = Field(1 / 3, gt=0, le=1)
    """The share of features that a regression forest tries at each split."""
    coarse_splits: bool = True
    """Split on some 80 steps of each feature, and skip splits that explain next to nothing.
    Nearly twice as fast, and as accurate."""
    road_buffer_m: float = Field(150, gt=0)
    """Cells whose centres are this near a main road make up the road buffer."""
    road_band_m: float = Field(50, ge=1)
    """The width of a band in the table of stores by distance from a main road."""
    zone_buffer_m: float = Field(500, ge=0)
    """A store this close to a zone is near it."""
    block_cells: int = Field(10, ge=1)
    """The width of a spatial block in cells, unless twice the target's radius is more."""
    folds: int = Field(5, ge=2, le=20)
    """Folds of the block split."""
    top_zones: int = Field(10, ge=1)
    """Zones to recommend."""
