"""What all parts of the schema share."""

import difflib
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Section(BaseModel):
    """A mapping in the config. A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    def only(self, *names: str) -> dict[str, Any]:
        """The named settings as plain data, for a rule's params."""
        return self.model_dump(mode="json", include=set(names))


def listed(value: Any) -> Any:
    """Let a single value stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def nearest_name(name: str, names: list[str]) -> str:
    """The end of a sentence about an unknown name."""
    close = difflib.get_close_matches(name, names, n=1, cutoff=0.5)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(names[:40])}"


FIRST_YEAR = 1900
Texts = Annotated[list[str], BeforeValidator(listed)]
Year = Annotated[int, Field(ge=FIRST_YEAR, le=2200)]
Years = Annotated[list[Year], BeforeValidator(listed)]
LonLat = tuple[Annotated[float, Field(ge=-180, le=180)], Annotated[float, Field(ge=-90, le=90)]]
