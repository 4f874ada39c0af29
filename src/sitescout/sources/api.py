"""Read a city's inputs as the workflow does, but without it: for checks and notebooks."""

from sitescout.errors import InputError
from sitescout.plan.inputs import Plan
from sitescout.plan.requests import plan_request
from sitescout.sources.reading import Input, read_request
from sitescout.standard import Area


def read_input(
    plan: Plan, city: str, name: str, year: int | None = None, area: Area | None = None
) -> Input:
    """One input, such as `pois` or `layer-population`, for a year; by default the latest.

    Pass the `area` of an earlier result to save reading the boundary again.
    """
    if name != "boundary" and name not in plan.input_names(city):
        raise InputError(f"{city} has no `{name}`; choose from {', '.join(plan.input_names(city))}")
    edition = plan.edition(city, name, year or plan.cities[city].years[-1])
    request = plan_request(plan, city, name, edition)
    if name == "boundary":
        return read_request(request.params, request.files, None)
    if not request.params["feeds"]:
        raise InputError(f"`{name}` is a category of the POIs; read `pois` instead")
    area = area or read_input(plan, city, "boundary").area
    return read_request(request.params, request.files, area)
