"""The frame round every workflow script."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from sitescout.errors import InputError

ERROR_PREFIX = "sitescout: error: "


@contextmanager
def job(city: str = "") -> Iterator[None]:
    """End on a user's mistake with its message alone."""
    try:
        # BLAS sums in an order that depends on its threads; results must not.
        with threadpool_limits(1):
            yield
    except InputError as error:
        sys.exit(f"{ERROR_PREFIX}{city + ': ' if city else ''}{error}")
