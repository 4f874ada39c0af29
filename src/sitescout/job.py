"""The frame round every workflow script."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from sitescout.errors import ERROR_PREFIX, InputError
from sitescout.locks import hold_as_job


@contextmanager
def job(city: str = "") -> Iterator[None]:
    """End on a user's mistake with its message alone."""
    hold_as_job()
    try:
        # BLAS sums in an order that depends on its threads; results must not.
        with threadpool_limits(1):
            yield
    except InputError as error:
        sys.exit(f"{ERROR_PREFIX}{city + ': ' if city else ''}{error}")
    gc.freeze()  # else leaving Python sweeps every imported library: a sixth of a short job
