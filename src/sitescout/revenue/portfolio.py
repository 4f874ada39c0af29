"""The set of candidates with the greatest joint net gain."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from sitescout.revenue.transfer import Draw

# The search stops after this many matrix entries, a few seconds' worth. A step costs at least
# the second figure. Counting work, not time, keeps the result the same on any machine.
_MOST_WORK, _STEP_WORK = 150_000_000, 25_000
_ROUNDING = 1 + 1e-12


@dataclass(frozen=True)
class Limits:
    sites: int
    xy_m: np.ndarray
    spacing_m: float
    cost: np.ndarray
    budget: float = np.inf


@dataclass(frozen=True)
class Choice:
    chosen: list[int]
    """Each adds the most to those before it."""
    is_proven: bool
    """Whether the search ruled out every other set."""


def choose(draw: Draw, limits: Limits, eligible: np.ndarray) -> Choice:
    """Greedy choice and swaps find a good set; branch and bound then proves or betters it."""
    search = _Search(draw, limits)
    options = np.flatnonzero(eligible)
    for per_cost in (False, True) if np.isfinite(limits.budget) else (False,):
        search.swap(options, per_cost=per_cost)
    is_proven = search.branch([], options)
    ordered: list[int] = []
    while left := [row for row in sorted(search.best) if row not in ordered]:
        ordered.append(left[int(search.gains(ordered, np.array(left))[1].argmax())])
    return Choice(ordered, is_proven)


class _Search:
    def __init__(self, draw: Draw, limits: Limits) -> None:
        self.draw, self.limits = draw, limits
        self.best: list[int] = []
        self.best_net, self.work = 0.0, 0
        near = KDTree(limits.xy_m).query_ball_point(limits.xy_m, limits.spacing_m / _ROUNDING)
        self.clashes = near if limits.spacing_m else [[row] for row in range(len(near))]

    def gains(self, chosen: list[int], options: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each option's own net gain beside the chosen, and the same less what it costs them."""
        total = self.draw.existing + self.draw.pull[chosen].sum(axis=0)
        held = self.draw.gain[chosen].sum(axis=0) / total
        pull, gain = self.draw.pull[options], self.draw.gain[options]
        self.work += pull.nnz + _STEP_WORK
        after, starts = total[pull.indices] + pull.data, pull.indptr[:-1]
        own = np.add.reduceat(gain.data / after, starts)
        return own, own - np.add.reduceat(held[pull.indices] * pull.data / after, starts)

    def left(self, chosen: list[int]) -> float:
        return self.limits.budget * _ROUNDING - self.limits.cost[chosen].sum()

    def open_options(self, chosen: list[int], options: np.ndarray) -> np.ndarray:
        if len(chosen) == self.limits.sites:
            return options[:0]
        barred = [row for pick in chosen for row in self.clashes[pick]]
        return options[~np.isin(options, barred) & (self.limits.cost[options] <= self.left(chosen))]

    def offer(self, chosen: list[int], net: float) -> None:
        if net > self.best_net * _ROUNDING:
            self.best, self.best_net = chosen, net

    def fill(self, chosen: list[int], options: np.ndarray, *, per_cost: bool) -> None:
        while len(options := self.open_options(chosen, options)):
            added = self.gains(chosen, options)[1]
            if added.max() <= 0:
                break
            worth = added / (
                self.limits.cost[options] + 1e-9 * self.limits.budget if per_cost else 1
            )
            chosen = [*chosen, int(options[worth.argmax()])]
        self.offer(chosen, self.draw.together(chosen)[1].sum())

    def swap(self, options: np.ndarray, *, per_cost: bool) -> None:
        """Fill greedily, then drop each pick in turn and fill again, while that helps."""
        self.fill([], options, per_cost=per_cost)
        tried = None
        while self.best != tried:
            tried = self.best
            for pick in tried:
                if self.work < _MOST_WORK:
                    others = [row for row in self.best if row != pick]
                    self.fill(others, options[options != pick], per_cost=per_cost)

    def branch(self, chosen: list[int], options: np.ndarray, net: float = 0) -> bool:
        """Try all sets that add options to the chosen; false if the work ran out.

        A further pick can only lower the others' gains, so their sum as they stand is a bound.
        """
        self.offer(chosen, net)
        if not len(options := self.open_options(chosen, options)):
            return True
        if self.work >= _MOST_WORK:
            return False
        own, added = self.gains(chosen, options)
        order = np.argsort(-own, kind="stable")
        for place, row in enumerate(order):
            rest = order[place:]
            if net + self.bound(chosen, own[rest], options[rest]) <= self.best_net * _ROUNDING:
                break
            if not self.branch([*chosen, int(options[row])], options[rest[1:]], net + added[row]):
                return False
        return True

    def bound(self, chosen: list[int], falling_gains: np.ndarray, options: np.ndarray) -> float:
        """The lesser of what the free places can hold and what the money can buy in fractions."""
        by_count = falling_gains[: self.limits.sites - len(chosen)].sum()
        if np.isinf(self.limits.budget):
            return by_count
        cost = self.limits.cost[options] + 1e-300
        order = np.argsort(cost / np.maximum(falling_gains, 1e-300))
        cost, gains = cost[order], falling_gains[order]
        bought = np.clip(self.left(chosen) - (np.cumsum(cost) - cost), 0, cost) / cost
        return min(by_count, gains @ bought)
