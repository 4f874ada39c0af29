"""Where a candidate's sales would come from, alone or beside other candidates."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from sitescout.revenue.huff import Market, Trips


@dataclass(frozen=True)
class Draw:
    """Matrices of (candidates, squares) with the same entries.

    Divided by the total pull on a square, `sales` is what a candidate sells there, and `gain`
    the part of that which no own store loses.
    """

    pull: csr_array
    sales: csr_array
    gain: csr_array
    existing: np.ndarray
    """The total pull on each square before any candidate opens."""

    def together(self, chosen: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """The sales and the net gain of each chosen candidate, with all of them open."""
        share = 1 / (self.existing + self.pull[chosen].sum(axis=0))
        return self.sales[chosen] @ share, self.gain[chosen] @ share


@dataclass(frozen=True)
class Outlets:
    attraction: np.ndarray
    revenue: np.ndarray
    """A store's actual revenue, NaN if unknown; a candidate's predicted revenue."""


def draw_customers(
    market: Market,
    stores: Outlets,
    candidates: Outlets,
    trips: Trips,
    customers: np.ndarray,
    decay: float,
) -> tuple[Draw, csr_array]:
    """Also gives what each candidate alone takes from each store, as (candidates, stores).

    The model only says where a candidate's sales come from: their total stays as predicted. The
    new customers in a square leave the existing outlets in proportion to their pull, but no store
    loses more than it sells. `customers` is for the distinct squares of `trips`, in order.
    """
    squares, square = np.unique(trips.square, return_inverse=True)
    own, existing = market.competition(squares, stores.attraction, decay)
    count, pull = len(candidates.revenue), trips.pull(candidates.attraction, decay)
    starts = np.searchsorted(trips.outlet, np.arange(count + 1))

    def matrix(values: np.ndarray) -> csr_array:
        return csr_array((values, square, starts), (count, len(squares)), copy=True)

    total = existing[square] + pull
    won = (customers + market.floor)[square] * pull / total
    sales = won * (candidates.revenue / np.bincount(trips.outlet, won, count))[trips.outlet]
    taken = matrix(sales / existing[square]) @ own
    taken.eliminate_zeros()
    allowed = taken.copy()
    allowed.data = np.fmin(stores.revenue[taken.indices] / taken.data, 1)
    # Only at a candidate's own squares: the whole product would be several times as large.
    own_pull = np.zeros(len(pull))
    for row in range(count):
        entries = slice(starts[row], starts[row + 1])
        own_pull[entries] = own[square[entries]] @ allowed[[row]].toarray()[0]
    gain = sales * (1 - own_pull / existing[square])
    return Draw(
        matrix(pull), matrix(sales * total), matrix(gain * total), existing
    ), taken * allowed
