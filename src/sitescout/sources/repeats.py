"""Places that are listed more than once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sitescout.sources.rows import Rows

# Two files may both number their rows from 1, so an id alone proves nothing.
SAME_PLACE_M = 100


def drop_repeated_ids(files: Sequence[Rows], headers: Sequence[str | None]) -> None:
    """Drop each row whose id an earlier file has at the same place."""
    listed = [(rows, header) for rows, header in zip(files, headers, strict=True) if header]
    if len(listed) < 2:
        return
    ids = pd.concat([rows.text(header) for rows, header in listed], ignore_index=True)
    xy_m = np.concatenate([np.asarray(rows.xy) for rows, _ in listed], axis=1)
    file = np.repeat(np.arange(len(listed)), [len(rows) for rows, _ in listed])
    codes, _ = pd.factorize(ids)
    first = np.unique(codes, return_index=True)[1][codes]
    repeated = (file[first] < file) & (np.hypot(*(xy_m - xy_m[:, first])) <= SAME_PLACE_M)
    repeated &= (ids != "").to_numpy(bool)
    for position, (rows, _) in enumerate(listed):
        rows.keep(~repeated[file == position], "id repeated from another file")


def find_copies(rows: Rows, classes: np.ndarray) -> np.ndarray:
    """Rows with the id, class, name and place of an earlier one, as overlapping searches give.

    Without an id they may be one shop twice or two in a mall, so they are only counted.
    """
    x_m, y_m = np.ascontiguousarray(rows.xy).view(np.uint64)
    keys = pd.util.hash_array(pd.util.hash_array(x_m) ^ y_m) + classes.astype(np.uint64)
    ordered = np.sort(keys)
    suspects = np.flatnonzero(pd.Series(keys).isin(ordered[1:][ordered[1:] == ordered[:-1]]))
    cells = pd.DataFrame({role: rows.text(rows.role(role), suspects) for role in ("id", "name")})
    repeated = cells.assign(key=keys[suspects]).duplicated().to_numpy()
    has_id = (cells["id"] != "").to_numpy(bool)
    if kept := np.count_nonzero(repeated & ~has_id):
        rows.record.note(f"Rows that repeat another's class and place, and are kept: {kept:,}.")
    is_copy = np.zeros(len(rows), bool)
    is_copy[suspects] = repeated & has_id
    return is_copy
