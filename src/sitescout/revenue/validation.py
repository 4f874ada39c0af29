"""Score the whole of training on stores that no part of it saw."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from sitescout.config.revenue import Revenue
from sitescout.revenue.encoding import Sites
from sitescout.revenue.intervals import estimate
from sitescout.revenue.training import MIN_STORES, Effort, Training, train
from sitescout.stats.splits import assign_folds, fold_rows, random_split

# The further passes only serve the verdict, so they take fewer folds and tune nothing.
REPEAT_FOLDS = 5
MIN_RECENT = 5


@dataclass(frozen=True)
class HeldOut:
    """Predictions for held-out stores. The tables are indexed by the stores' rows."""

    by_stage: pd.DataFrame
    """Log revenue."""
    estimates: pd.DataFrame
    terms: pd.DataFrame
    kept: list[list[str]]
    """The stages that each fold kept."""


@dataclass(frozen=True)
class Validation:
    training: Training
    """On all stores."""
    passes: list[HeldOut]
    """Cross-validation and its repeats. Only the first has `terms`."""
    single_split: HeldOut
    recent: HeldOut | None


def hold_out(
    stores: Sites,
    rows: tuple[np.ndarray, np.ndarray],
    effort: Effort,
    settings: Revenue,
    *,
    explain: bool = False,
) -> HeldOut:
    """Train on the first rows and predict the second."""
    known, unseen = stores[rows[0]], stores[rows[1]]
    training = train(known, effort, settings)
    by_stage = {"mean": np.full(len(unseen), known.log_revenue.mean())}
    by_stage |= {name: model.predict(unseen) for name, model in training.stages.items()}
    estimates = estimate(
        by_stage["final"], unseen.chain, known, training.residuals, settings.coverage
    )
    return HeldOut(
        by_stage=pd.DataFrame(by_stage, index=rows[1]),
        estimates=estimates.set_axis(rows[1]),
        terms=pd.DataFrame(training.model.explain(unseen) if explain else None, index=rows[1]),
        kept=[training.kept],
    )


def validate(
    stores: Sites, is_recent: np.ndarray, effort: Effort, settings: Revenue, *, threads: int = 1
) -> Validation:
    """Stores at one address are always on the same side of a split."""
    splits = {}
    for repeat in range(effort.repeats):
        folds = min(settings.folds, REPEAT_FOLDS) if repeat else settings.folds
        fold = assign_folds(stores.address, folds, settings.seed + repeat)
        splits[f"pass {repeat}"] = list(fold_rows(fold))
    addresses = np.unique(stores.address)
    _, held = random_split(len(addresses), settings.test_share, settings.seed)
    splits["single"] = [_sides(np.isin(stores.address, addresses[held]))]
    older = np.flatnonzero(~np.isin(stores.address, stores.address[is_recent]))
    if is_recent.sum() >= MIN_RECENT and len(np.unique(stores.address[older])) >= MIN_STORES:
        splits["recent"] = [(older, np.flatnonzero(is_recent))]

    efforts = {f"pass {repeat}": replace(effort, trials=0) for repeat in range(1, effort.repeats)}
    tasks = [delayed(train)(stores, effort, settings)] + [
        delayed(hold_out)(
            stores, rows, efforts.get(name, effort), settings, explain=name == "pass 0"
        )
        for name, parts in splits.items()
        for rows in parts
    ]
    # Threads suffice, as LightGBM and LASSO release the interpreter lock.
    done = iter(Parallel(n_jobs=threads, backend="threading")(tasks))
    training = next(done)
    held_out = {name: _joined([next(done) for _ in parts]) for name, parts in splits.items()}
    single_split, recent = held_out.pop("single"), held_out.pop("recent", None)
    return Validation(training, list(held_out.values()), single_split, recent)


def _sides(is_held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


def _joined(parts: list[HeldOut]) -> HeldOut:
    return HeldOut(
        by_stage=pd.concat([part.by_stage for part in parts]).sort_index(),
        estimates=pd.concat([part.estimates for part in parts]).sort_index(),
        terms=pd.concat([part.terms for part in parts]).sort_index(),
        kept=[kept for part in parts for kept in part.kept],
    )
