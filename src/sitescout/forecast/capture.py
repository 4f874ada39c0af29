"""The share of openings that a ranking's top cells hold."""

import numpy as np


def top_membership(score: np.ndarray, share: float) -> np.ndarray:
    """How far each cell is in the top `share`. Cells tied at the cut share what room is left,
    so a ranking earns nothing from the order in which cells happen to be listed."""
    room = share * len(score)
    cut = np.sort(score)[::-1][min(int(room), len(score) - 1)]
    above, tied = score > cut, score == cut
    return above + tied * (room - above.sum()) / tied.sum()


def capture(score: np.ndarray, openings: np.ndarray, share: float) -> float:
    """0 where there are no openings."""
    if not openings.any():
        return 0.0
    return float(top_membership(score, share) @ openings / openings.sum())
