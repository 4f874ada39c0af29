"""Places that several overlapping files each list."""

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
