"""The synthetic city's ground: its outline, its roads, and smooth surfaces over it.

Coordinates are metres from the centre, which lies in the open Atlantic so that no map of it
can be taken for a real place.
"""

from dataclasses import dataclass

import numpy as np
import shapely

HALF_WIDTH_M = 10_500
ORIGIN_M = np.array([500_000.0, 3_900_000.0])
CRS = "EPSG:32625"


@dataclass(frozen=True)
class Hills:
    """A sum of Gaussian hills on a level floor."""

    centres_m: np.ndarray
    widths_m: np.ndarray
    heights: np.ndarray
    floor: float = 0.0

    def __call__(self, xy_m: np.ndarray) -> np.ndarray:
        squared = ((xy_m[:, None] - self.centres_m) ** 2).sum(axis=2)
        return self.floor + np.exp(-squared / (2 * self.widths_m**2)) @ self.heights


def lattice_m(step_m: float) -> np.ndarray:
    """Centres of square pixels over the whole map, row by row from the north."""
    axis = np.arange(-HALF_WIDTH_M + step_m / 2, HALF_WIDTH_M, step_m)
    return np.stack(np.meshgrid(axis, axis[::-1]), axis=-1).reshape(-1, 2)


def scatter(rng: np.random.Generator, intensity: np.ndarray, count: int) -> np.ndarray:
    """Points in proportion to an intensity given on a lattice."""
    step_m = 2 * HALF_WIDTH_M / np.sqrt(len(intensity))
    pixels = rng.choice(len(intensity), count, p=intensity / intensity.sum())
    return lattice_m(step_m)[pixels] + rng.uniform(-step_m / 2, step_m / 2, (count, 2))


def outline(rng: np.random.Generator) -> shapely.Polygon:
    angle = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    waves = sum(900 / k * np.sin(k * angle + rng.uniform(0, 2 * np.pi)) for k in (2, 3, 5))
    return shapely.Polygon(((7500 + waves) * np.array([np.cos(angle), np.sin(angle)])).T)


def district_centres_m(rng: np.random.Generator, count: int) -> np.ndarray:
    """A sunflower spiral: spread out, but not in rows."""
    rank = np.arange(count)
    angle = rank * np.pi * (3 - np.sqrt(5)) + rng.uniform(0, 2 * np.pi)
    centres_m = (7000 * np.sqrt(rank / count) * np.array([np.cos(angle), np.sin(angle)])).T
    return centres_m + rng.normal(0, 200, (count, 2))


def street_grid(rng: np.random.Generator) -> tuple[list[shapely.LineString], list[str]]:
    """Gently bent streets that share their crossings, and their classes."""
    side = round(2 * HALF_WIDTH_M / 420)
    crossings_m = lattice_m(420).reshape(side, side, 2)
    bends_m = 220 * np.sin(crossings_m[..., ::-1] / 2300 + rng.uniform(0, 2 * np.pi, 2))
    crossings_m = crossings_m + bends_m + rng.normal(0, 20, crossings_m.shape)
    order = ["primary", *["residential"] * 3, "secondary", *["residential"] * 3]
    lines = [*map(shapely.LineString, [*crossings_m, *crossings_m.swapaxes(0, 1)])]
    return lines, [order[index % side % len(order)] for index in range(len(lines))]
