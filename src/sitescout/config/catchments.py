"""Settings of catchments, cannibalisation and the portfolio."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sitescout.config.base import Section, listed, nearest_name

WALK_KMH = 5.0
FAST_ROAD_KMH = 90.0

Speed = Annotated[float, Field(ge=0, le=200)]
Minutes = Annotated[float, Field(ge=0.5, le=120)]
Radius = Annotated[float, Field(ge=25, le=200_000)]
_Bands = (
    BeforeValidator(listed),
    Field(min_length=1, max_length=10),
    AfterValidator(lambda bands: sorted(set(bands))),
)


class Catchment(Section):
    """The area that a site draws on."""

    mode: Literal["drive", "walk", "radius"] = "drive"
    """Travel time on the roads, or a plain radius. Default where only `radius_m` is given:
    `radius`."""
    minutes: Annotated[list[Minutes], *_Bands] = Field(default=[2, 5, 10])
    """The bands of a drive or a walk. Each band gives its own features."""
    radius_m: Annotated[list[Radius], *_Bands] = Field(default=[500, 1500, 4000])
    """The bands of a radius."""
    speeds_kmh: dict[str, Speed] = Field(default_factory=dict)
    """Driving speeds by road class, in place of the built-in ones and of speed limits. 0 closes
    a class."""
    off_road_kmh: float | None = Field(None, ge=1, le=100)
    """The straight-line speed away from the roads. Default: 5 for a drive and 1.5 for a walk, or
    25 and 4 where the data has no local streets."""
    far_m: float = Field(1000, gt=0)
    """A site farther than this from any road is flagged."""

    @model_validator(mode="before")
    @classmethod
    def _radius_implies_its_mode(cls, given: object) -> object:
        if isinstance(given, dict) and "radius_m" in given and "minutes" not in given:
            return {"mode": "radius", **given}
        return given

    @model_validator(mode="after")
    def _bands_suit_the_mode(self) -> Self:
        used, idle = ("radius_m", "minutes") if self.mode == "radius" else ("minutes", "radius_m")
        if idle in self.model_fields_set:
            raise ValueError(f"`{idle}` has no effect with `mode: {self.mode}`; give `{used}`")
        return self

    def in_use(self) -> dict[str, object]:
        """The settings that shape a catchment in this mode, for a rule's params."""
        bands = ["radius_m"] if self.mode == "radius" else ["minutes", "off_road_kmh", "far_m"]
        return self.only("mode", *bands)

    def reach_m(self) -> float:
        """How far from its site a catchment can extend."""
        if self.mode == "radius":
            return self.radius_m[-1]
        on_road_kmh = max([FAST_ROAD_KMH, *self.speeds_kmh.values()])
        kmh = max(WALK_KMH if self.mode == "walk" else on_road_kmh, self.off_road_kmh or 0)
        return self.minutes[-1] * kmh * 1000 / 60


class Portfolio(Section):
    """Cannibalisation, and the choice of several candidates together."""

    sites: int = Field(5, ge=1, le=200)
    """The most candidates to choose."""
    budget: float | None = Field(None, gt=0)
    """The most that the chosen candidates may cost together."""
    cost: str | None = None
    """The candidates' column that counts against the budget, such as rent."""
    spacing_m: float = Field(100, ge=0)
    """Candidates nearer each other than this are offers for one site: at most one is chosen."""
    decay: float | None = Field(None, gt=0, le=8)
    """The Huff model's exponent of travel time. Default: fitted where the stores' revenue
    allows, else 2."""
    demand: str | None = None
    """The layer that says where customers are. Default: the one named `population`; without
    it, they are spread evenly."""
    size: str | None = None
    """A store attribute, such as floor area, in proportion to which a store attracts."""

    @model_validator(mode="after")
    def _budget_has_a_cost(self) -> Self:
        if self.budget and not self.cost:
            raise ValueError("`budget` needs `cost`: the candidates' column that it limits")
        return self

    def check_names(self, city: str, layers: list[str], attributes: list[str]) -> None:
        for key, kind, names in ("demand", "layer", layers), ("size", "attribute", attributes):
            if (name := getattr(self, key)) and name not in names:
                advice = nearest_name(name, names) if names else "add it, or leave the key out"
                raise ValueError(
                    f"{city}: `revenue.portfolio.{key}`: no {kind} is called '{name}'; {advice}"
                )
