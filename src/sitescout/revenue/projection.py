"""Predict candidates from the stored model, without training anything."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sitescout.revenue.eligibility import with_flags
from sitescout.revenue.encoding import PREFIX, UNKNOWN_CHAIN, Encoding, Sites, text_keys
from sitescout.revenue.explanation import breakdown
from sitescout.revenue.intervals import COLUMNS, estimate
from sitescout.revenue.model import Model
from sitescout.revenue.similarity import Likeness

# A gap in a feature that moves log revenue by less than this can't widen an interval.
NEGLIGIBLE_EFFECT = 0.005


@dataclass(frozen=True)
class StoredModel:
    """All that predicting a candidate needs."""

    encoding: Encoding
    model: Model
    stores: Sites
    store_table: pd.DataFrame
    """`id`, `name`, `chain` and `revenue`."""
    residuals: np.ndarray
    """Held out, of log revenue."""
    kriged: np.ndarray
    """The kriged term of those held-out predictions."""
    importance: np.ndarray
    """Each feature's mean absolute SHAP value."""
    coverage: float


@dataclass(frozen=True)
class Projection:
    predictions: pd.DataFrame
    shap: pd.DataFrame
    similar_stores: pd.DataFrame


def project(stored: StoredModel, candidates: pd.DataFrame, *, similar_stores: int) -> Projection:
    encoding = stored.encoding
    columns = dict.fromkeys(["id", "x_m", "y_m", "chain", "flags", *encoding.columns])
    candidates = candidates.reindex(columns=list(columns)).reset_index(drop=True)
    sites, chain = encoding.encode(candidates), text_keys(candidates["chain"])
    if len(encoding.chains) > 1:
        # Even if some stores have no chain either, the candidate may be of any.
        sites = replace(sites, chain=np.where(chain == "", UNKNOWN_CHAIN, sites.chain))
    estimates = _estimates(stored, sites)
    likeness = Likeness(stored.stores, stored.model.preparation.scaling, stored.importance)
    distances, rows = likeness.nearest(sites, similar_stores)
    unlike = likeness.unlike(sites, encoding.features)

    flags = candidates["flags"]
    for added in (
        _chain_flags(candidates["chain"], sites),
        _gap_flags(stored, sites),
        _unseen_level_flags(encoding, candidates),
        [reason and f"unlike any store: {reason}" for reason in unlike],
    ):
        flags = pd.Series(with_flags(flags, added), dtype="string")
    store_ids = stored.store_table["id"].to_numpy()
    predictions = pd.concat([candidates[["id"]], estimates], axis=1).assign(
        flags=flags,
        unlike_any_store=np.array([bool(reason) for reason in unlike], bool),
        similar_stores=pd.array([", ".join(map(str, store_ids[row])) for row in rows], "string"),
    )
    similar = stored.store_table.iloc[rows.ravel()].reset_index(drop=True).add_prefix("store_")
    similar.insert(0, "id", candidates["id"].repeat(rows.shape[1]).to_numpy())
    similar.insert(1, "rank", np.tile(np.arange(rows.shape[1]) + 1, len(rows)))
    terms = stored.model.explain(sites) if len(sites) else np.empty((0, len(encoding.features) + 3))
    predicted = estimates["predicted"].to_numpy()
    shap = breakdown(candidates["id"], sites, terms, predicted, encoding.features)
    return Projection(predictions, shap, similar.assign(distance=distances.ravel()))


def _gaps(stored: StoredModel, sites: Sites) -> np.ndarray:
    return np.isnan(sites.values) & (stored.importance > NEGLIGIBLE_EFFECT)


def _estimates(stored: StoredModel, sites: Sites) -> pd.DataFrame:
    """Where a site lacks a neighbour, chain or feature, the stores' errors are found without it."""
    stores, estimates = stored.stores, np.empty((len(sites), len(COLUMNS)))
    model = replace(stored.model, surface=None)
    informed = model.predict(stores)
    surface = stored.model.surface
    is_remote = surface.is_remote(sites.xy_m) if surface else np.zeros(len(sites), bool)
    unknown = np.column_stack([is_remote, sites.chain == UNKNOWN_CHAIN, _gaps(stored, sites)])
    patterns, pattern = np.unique(unknown, axis=0, return_inverse=True)
    for number, hidden in enumerate(patterns):
        blinded = replace(
            stores,
            chain=np.where(hidden[1], UNKNOWN_CHAIN, stores.chain),
            values=np.where(hidden[2:], np.nan, stores.values),
        )
        residuals = stored.residuals + hidden[0] * stored.kriged + informed - model.predict(blinded)
        alike = sites[pattern == number]
        estimates[pattern == number] = estimate(
            stored.model.predict(alike), alike.chain, stores, residuals, stored.coverage
        )
    return pd.DataFrame(estimates, columns=COLUMNS)


def _chain_flags(names: pd.Series, sites: Sites) -> list[str]:
    return [
        ""
        if code != UNKNOWN_CHAIN
        else f"no store is of the chain '{name}': predicted as an average store"
        if key
        else "no chain given: predicted as an average store"
        for name, key, code in zip(names, text_keys(names), sites.chain, strict=True)
    ]


def _gap_flags(stored: StoredModel, sites: Sites) -> list[str]:
    columns = np.array([column.removeprefix(PREFIX) for column in stored.encoding.columns])
    missing = [list(dict.fromkeys(columns[row])) for row in _gaps(stored, sites)]
    return [
        f"no value for {', '.join(names[:3])}{' and others' * (len(names) > 3)}" if names else ""
        for names in missing
    ]


def _unseen_level_flags(encoding: Encoding, candidates: pd.DataFrame) -> list[str]:
    flags = [""] * len(candidates)
    for column, levels in encoding.levels.items():
        rare = ~text_keys(candidates[column]).isin(["", *levels])
        text = f"few or no stores have this {column.removeprefix(PREFIX)}"
        flags = with_flags(pd.Series(flags), np.where(rare, text, ""))
    return flags
