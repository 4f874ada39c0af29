"""From the table of stores to a fitted Huff model, and what a reader should know about it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sitescout.config.catchments import Portfolio
from sitescout.errors import InputError
from sitescout.features.catchments import Travel
from sitescout.features.stores import not_closed, open_in
from sitescout.revenue.decay import DECAYS, DEFAULT_DECAY, DecayFit, fit_decay
from sitescout.revenue.eligibility import split_stores
from sitescout.revenue.encoding import text_keys
from sitescout.revenue.huff import Demand, Market
from sitescout.revenue.transfer import Outlets
from sitescout.standard import xy_m

# A smaller chain's median is too much one store's own revenue.
_MIN_CHAIN_STORES = 5


@dataclass(frozen=True)
class Attraction:
    """How strongly a site draws, where a typical store, and any competitor, has 1."""

    size: str | None
    median_size: float
    by_chain: dict[str, float]
    """Each chain's median revenue over that of all stores."""

    @classmethod
    def of(cls, stores: pd.DataFrame, size: str | None) -> "Attraction":
        if size:
            if not pd.api.types.is_numeric_dtype(stores[size]) or not (stores[size] > 0).any():
                raise InputError(
                    f"`revenue.portfolio.size`: '{size}' holds no positive numbers; name an "
                    "attribute such as floor area, or leave the key out"
                )
            return cls(size, stores[size][stores[size] > 0].median(), {})
        chains = stores["revenue"].groupby(text_keys(stores["chain"]))
        medians = chains.median()[chains.count() >= _MIN_CHAIN_STORES]
        return cls(None, np.nan, (medians / stores["revenue"].median()).to_dict())

    def __call__(self, sites: pd.DataFrame) -> np.ndarray:
        if self.size:
            found = sites[self.size].to_numpy(float, na_value=np.nan) / self.median_size
        else:
            found = text_keys(sites["chain"]).map(self.by_chain).to_numpy(float, na_value=np.nan)
        return np.where(found > 0, found, 1)


@dataclass(frozen=True)
class Huff:
    market: Market
    attraction: Attraction
    decay: float
    store_table: pd.DataFrame
    """`id` and `name`."""
    stores: Outlets
    """As they stand today: one that has closed since the year attracts nobody."""


def fit_huff(
    stores: pd.DataFrame,
    rivals_m: np.ndarray,
    travel: Travel,
    demand: Demand | None,
    settings: Portfolio,
    *,
    year: int,
    min_months: int,
) -> tuple[Huff, DecayFit]:
    """`stores` is the whole list. The fit sees the year's; transfers also those opened since."""
    traded = open_in(stores, year)
    usable = split_stores(traded, year=year, min_months=min_months)[0].set_index("id")
    stores = stores[stores["id"].isin(traded["id"]) | not_closed(stores)]
    stores = stores.assign(revenue=usable["revenue"].reindex(stores["id"]).to_numpy(float))
    stores = stores.sort_values("id", ignore_index=True)
    attraction = Attraction.of(stores, settings.size)
    market = Market(travel, xy_m(stores), rivals_m, demand)
    revenue, chain = stores["revenue"].to_numpy(), text_keys(stores["chain"]).to_numpy(object)
    then = attraction(stores) * stores["id"].isin(traded["id"]).to_numpy()
    fit = fit_decay(market, then, revenue, chain)
    today = Outlets(attraction(stores) * not_closed(stores).to_numpy(), revenue)
    return Huff(market, attraction, settings.decay or fit.decay, stores[["id", "name"]], today), fit


def huff_summary(huff: Huff, fit: DecayFit, settings: Portfolio, horizon: str) -> dict[str, Any]:
    source = "given" if settings.decay else "fitted" if fit.interval else "default"
    competitors = int(huff.market.rival_count.sum())
    notes = [
        "Transfers come from a Huff model. No sales from before and after an opening were there "
        "to check it, so compare the net gain at half and at double the decay."
    ]
    if source == "default":
        notes.append(
            f"The stores' revenue doesn't pin the decay down, so it is the usual {DEFAULT_DECAY:g}."
        )
    if not competitors:
        notes.append(
            "No competitors are known. If there are any, transfers are overstated: give "
            "`competitors`."
        )
    if not settings.demand:
        notes.append(
            "Customers are taken to be spread evenly. Add a `population` layer, or name another "
            "with `revenue.portfolio.demand`."
        )
    by_chain = len(huff.attraction.by_chain) > 1
    return {
        "decay": huff.decay,
        "decay_source": source,
        "decay_interval": fit.interval,
        "profile": [{"decay": decay, "r2": r2} for decay, r2 in zip(DECAYS, fit.r2, strict=True)],
        "horizon": horizon,
        "demand": settings.demand,
        "attraction": settings.size or ("the chain's median revenue" if by_chain else "equal"),
        "stores": int((huff.stores.attraction > 0).sum()),
        "competitors": competitors,
        "notes": notes,
    }
