"""The candidates side by side: revenue, transfer and net gain, and the best set of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from sitescout.config.base import nearest_name
from sitescout.config.catchments import Portfolio
from sitescout.errors import InputError
from sitescout.features.catchments import Travel
from sitescout.revenue.cannibalisation import Huff
from sitescout.revenue.eligibility import OUTSIDE
from sitescout.revenue.huff import Demand, customers, trips_to
from sitescout.revenue.intervals import COLUMNS
from sitescout.revenue.portfolio import Choice, Limits, choose
from sitescout.revenue.sites import header_of, numbers
from sitescout.revenue.transfer import Draw, Outlets, draw_customers
from sitescout.standard import XY, xy_m

DECAY_FACTORS = {"net": 1, "net_half_decay": 0.5, "net_double_decay": 2}
# Stores that each give less than this share of a candidate's sales are listed as one.
_LISTED_SHARE = 0.001


@dataclass(frozen=True)
class Offers:
    candidates: pd.DataFrame
    """In the order given."""
    transfers: pd.DataFrame
    portfolio: pd.DataFrame
    summary: dict[str, Any]


def weigh_offers(
    sites: pd.DataFrame,
    predictions: pd.DataFrame,
    verdict: Mapping[str, Any],
    huff: Huff,
    travel: Travel,
    demand: Demand | None,
    settings: Portfolio,
) -> Offers:
    """`predictions` are the sites', row for row, and `verdict` is the model's summary."""
    predicted, market = predictions["predicted"].to_numpy(), huff.market
    cost = _costs(sites, settings.cost)
    trips = trips_to(travel, xy_m(sites), market.square_m)
    people = customers(demand, np.unique(trips.square), market.square_m)
    outlets = Outlets(huff.attraction(sites), predicted)
    draws, taken = {}, {}
    for name, factor in DECAY_FACTORS.items():
        draws[name], taken[name] = draw_customers(
            market, huff.stores, outlets, trips, people, factor * huff.decay
        )
    nets = {name: predicted - matrix.sum(axis=1) for name, matrix in taken.items()}

    # Without data a site would pass for an average one that takes nothing from any store.
    has_data = ~predictions["flags"].str.contains(OUTSIDE, regex=False).to_numpy(bool)
    is_ranked = has_data & verdict["location_explains"]
    has_cost = np.isfinite(cost) | (settings.budget is None)
    limits = Limits(
        settings.sites,
        xy_m(sites),
        settings.spacing_m,
        np.nan_to_num(cost),
        settings.budget or np.inf,
    )
    choice = choose(draws["net"], limits, is_ranked & has_cost)
    chosen, recent = choice.chosen, verdict["recent_openings"] or {}
    rank = pd.Series(nets["net"]).where(is_ranked).rank(method="min", ascending=False)
    table = pd.DataFrame(
        {
            "rank": rank.astype("Int64"),
            **sites[["id", "name", "chain"]],
            **predictions[COLUMNS],
            "transfer": taken["net"].sum(axis=1),
            **nets,
            "chosen": np.isin(np.arange(len(sites)), chosen),
            **{f"recent_{name}": recent.get(name, np.nan) for name in ("coverage", "bias")},
            **predictions[["flags", "unlike_any_store", "similar_stores"]],
            **sites[XY],
        }
    )
    summary = {
        "sites": len(chosen),
        **{name: draw.together(chosen)[1].sum() for name, draw in draws.items()},
        "sum_of_nets_alone": nets["net"][chosen].sum(),
        "cost": cost[chosen].sum() if settings.cost else None,
        "budget": settings.budget,
        "proven_best": choice.is_proven,
        "notes": _notes(sites["id"], choice, settings, has_data, has_cost)
        if verdict["location_explains"]
        else ["No candidates are ranked or chosen, as location doesn't explain these sales."],
    }
    transfers = _transfer_table(table, huff, taken["net"])
    return Offers(table, transfers, _picks(table.assign(cost=cost), draws["net"], chosen), summary)


def with_own_columns(table: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """The user's columns after ours, and the best candidate first."""
    own = given.drop(columns=["id", "name", "chain", *XY], errors="ignore")
    own = own.rename(columns=lambda name: f"{name} (yours)" if name in table else name)
    return table.join(own).sort_values("rank", kind="stable")


def _costs(sites: pd.DataFrame, name: str | None) -> np.ndarray:
    if not name:
        return np.full(len(sites), np.nan)
    if not (header := header_of(sites, name)):
        known = nearest_name(name, [column for column in sites if column not in XY])
        raise InputError(f"`revenue.portfolio.cost`: the candidates have no '{name}'; {known}")
    cost = numbers(sites[header], sites["id"], name)
    if (negative := cost < 0).any():
        raise InputError(
            f"candidate {sites['id'][negative].iloc[0]}: `{name}` is {cost[negative].iloc[0]:g}; "
            "a cost can't be negative"
        )
    return cost.to_numpy()


def _transfer_table(candidates: pd.DataFrame, huff: Huff, taken: csr_array) -> pd.DataFrame:
    entries = taken.tocoo()
    (site, store), amount = entries.coords, entries.data
    is_listed = amount >= _LISTED_SHARE * candidates["predicted"].to_numpy()[site]
    rows = pd.DataFrame({"site": site, "store": np.where(is_listed, store, -1), "transfer": amount})
    rows = rows.groupby(["site", "store"], as_index=False).sum()
    rows = rows.assign(is_rest=rows["store"] < 0).sort_values(
        ["site", "is_rest", "transfer"], ascending=[True, True, False]
    )
    stores = huff.store_table.assign(revenue=huff.stores.revenue).reindex(rows["store"])
    return pd.DataFrame(
        {
            "id": candidates["id"].to_numpy()[rows["site"]],
            "store_id": stores["id"].to_numpy(),
            "store_name": np.where(rows["is_rest"], "(other stores)", stores["name"]),
            "transfer": rows["transfer"].to_numpy(),
            "share_of_store": rows["transfer"].to_numpy() / stores["revenue"].to_numpy(),
        }
    )


def _picks(candidates: pd.DataFrame, draw: Draw, chosen: list[int]) -> pd.DataFrame:
    sales, net = draw.together(chosen)
    cumulative = [draw.together(chosen[: count + 1])[1].sum() for count in range(len(chosen))]
    picks = candidates.iloc[chosen][["id", "name", "cost", "predicted"]]
    picks.insert(0, "pick", np.arange(len(chosen)) + 1)
    return picks.assign(
        sales=sales,
        transfer=(sales - net).clip(0),
        net=net,
        added=np.diff(cumulative, prepend=0),
        cumulative=np.array(cumulative),
    )


def _notes(
    ids: pd.Series, choice: Choice, settings: Portfolio, has_data: np.ndarray, has_cost: np.ndarray
) -> list[str]:
    notes = []
    for reason, kept in {f"are {OUTSIDE}": has_data, f"have no {settings.cost}": has_cost}.items():
        if len(left_out := ids[~kept]):
            notes.append(
                f"{len(left_out):,} of the candidates {reason}, so can't be chosen: "
                f"{', '.join(left_out[:5])}{' and others' * (len(left_out) > 5)}."
            )
    if len(choice.chosen) < settings.sites:
        notes.append(
            f"Only {len(choice.chosen)} of the {settings.sites} sites asked for are chosen: no "
            "further candidate both fits the limits and adds to the net gain."
        )
    if not choice.is_proven:
        notes.append("This is the best set found; there were too many to rule out all others.")
    return notes
