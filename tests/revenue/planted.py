"""Synthetic stores whose revenue follows a known rule."""

import numpy as np
import pandas as pd

from sitescout.config.revenue import Revenue

YEAR = 2024
QUICK = Revenue(folds=3, repeats=1, tuning_trials=0, boruta_rounds=10)


def planted_stores(count, seed=0, *, idle=5, spatial=0.0, curved=0.0, noise=(0.1, 0.3)):
    """Two chains, each with its own noise. `truth` is the expected revenue."""
    rng = np.random.default_rng(seed)
    xy_m, is_large = rng.uniform(0, 10_000, (count, 2)), rng.random(count) < 0.5
    floor_m2 = np.where(is_large, 120, 40) * rng.lognormal(0, 0.4, count)
    people, income = rng.lognormal(8, 0.8, count), rng.normal(size=count)
    effect = 2 * spatial * np.sin(xy_m[:, 0] / 1000) * np.cos(xy_m[:, 1] / 1200)
    log_median = 8 + 0.5 * is_large + 0.5 * np.log(floor_m2) + 0.3 * np.log(people) + effect
    log_median += curved * np.abs(income) * np.where(is_large, 1, -1)
    spread = np.where(is_large, noise[1], noise[0])
    return pd.DataFrame(
        {
            "id": [f"{number:05d}" for number in range(count)],
            "x_m": xy_m[:, 0],
            "y_m": xy_m[:, 1],
            "chain": np.where(is_large, "Large", "Small"),
            "revenue": np.exp(log_median + spread * rng.normal(size=count)),
            "truth": np.exp(log_median + spread**2 / 2),
            "spatial_effect": effect,
            "f_floor_m2": floor_m2,
            "f_people": people,
            "f_income": income,
            **{f"f_idle_{number}": rng.normal(size=count) for number in range(idle)},
        }
    )
