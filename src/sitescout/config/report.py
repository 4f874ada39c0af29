"""Settings of the report."""

import re
from typing import Self

from pydantic import Field, model_validator

from sitescout.config.base import Section


class Report(Section):
    """The report."""

    top_sites: int = Field(5, ge=1, le=50)
    """Sites of each list that open the report, and get a sheet when it is printed."""
    currency: str = Field("", max_length=12)
    """What revenue is counted in, such as `€` or `USD`. Only a label."""
    tiles: str | None = None
    """An online background map, as a URL with `{z}`, `{x}` and `{y}`. Its server then learns
    which places each reader looks at. Default: none, and the page makes no request."""
    tiles_credit: str | None = None
    """The credit that the tiles' provider asks for."""

    @model_validator(mode="after")
    def _tiles_can_be_shown(self) -> Self:
        if self.tiles is None:
            return self
        slots = set(re.findall(r"\{(.*?)\}", self.tiles)) - {"s", "r"}
        if not re.match(r"https?://", self.tiles) or slots != {"z", "x", "y"}:
            raise ValueError("`tiles` must look like https://example.org/{z}/{x}/{y}.png")
        if not self.tiles_credit:
            raise ValueError("`tiles` needs `tiles_credit`: whom the map should credit")
        return self
