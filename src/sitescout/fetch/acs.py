"""The American Community Survey's 5-year estimates, on census tracts."""

import tempfile
from pathlib import Path

import geopandas as gpd
import pandas as pd
import requests
import shapely

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch import services
from sitescout.fetch.http import Client, NotFound, is_web_page, read_json
from sitescout.fetch.store import Download

FILE = "tracts.parquet"
FIRST_YEAR = services.PROVIDERS["acs"].first_year
VARIABLES_PER_REQUEST = 50
# The codes for "no estimate" are all below this.
LEAST_VALUE = -1e8


def fetch_tracts(
    settings: Fetch,
    year: int,
    variables: dict[str, str],
    states: list[str],
    area: shapely.Geometry,
    folder: Path,
) -> Download:
    """The tracts that touch the area, with `GEOID` and a column for each name in `variables`."""
    client, codes = Client(settings), sorted(set(variables.values()))
    year = _latest_survey(client, year)
    # The outlines are of the survey's own year, since tracts are redrawn.
    states = states or sorted(_outlines(client, year, "us_state", area, folder)["STATEFP"])
    parts = [_outlines(client, year, f"{state}_tract", area, folder) for state in states]
    if not any(map(len, parts)):
        raise InputError("no US census tract touches the area; check the boundary and `states`")
    tracts = pd.concat(parts)[["GEOID", "geometry"]].sort_values("GEOID")
    values = pd.concat([_estimates(client, year, codes, state) for state in states])
    named = pd.DataFrame({name: values[code] for name, code in variables.items()})
    tracts = tracts.join(named, on="GEOID")
    notes = [f"Estimates for {year - 4} to {year}."]
    for name, gaps in tracts[list(variables)].isna().sum().items():
        if gaps == len(tracts):
            raise InputError(f"the {year} survey has no {variables[name]} for the area's tracts")
        notes += [f"{gaps:,} of {len(tracts):,} tracts have no {name}."] if gaps else []
    tracts.to_parquet(folder / FILE, index=False)
    return Download([FILE], str(year), notes=notes)


def _survey_url(client: Client, year: int) -> str:
    return f"{services.address('census', client.settings)}/{year}/acs/acs5"


def _latest_survey(client: Client, year: int) -> int:
    for earlier in range(min(year, services.today().year), FIRST_YEAR - 1, -1):
        try:
            _ask(client, earlier, {"get": "NAME", "for": "us:1"})
        except NotFound:
            continue
        return earlier
    raise InputError(f"the Census API has no survey of {year} or earlier, back to {FIRST_YEAR}")


def _outlines(
    client: Client, year: int, name: str, area: shapely.Geometry, folder: Path
) -> gpd.GeoDataFrame:
    address = services.address("census_shapes", client.settings)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        file = Path(scratch, "outlines.zip")
        client.download(f"{address}/GENZ{year}/shp/cb_{year}_{name}_500k.zip", file)
        shapes = gpd.read_file(file).to_crs(4326)
    return shapes[shapes.intersects(area)]


def _estimates(client: Client, year: int, codes: list[str], state: str) -> pd.DataFrame:
    """A column for each code, by GEOID."""
    parts = []
    for start in range(0, len(codes), VARIABLES_PER_REQUEST):
        batch = codes[start : start + VARIABLES_PER_REQUEST]
        query = {"get": ",".join(batch), "for": "tract:*", "in": f"state:{state}"}
        if not (rows := _ask(client, year, query)):
            raise InputError(f"the {year} survey has no tracts in state {state}; check `states`")
        table = pd.DataFrame(rows[1:], columns=rows[0])
        table.index = table["state"] + table["county"] + table["tract"]
        parts.append(table[batch].apply(pd.to_numeric, errors="coerce").astype(float))
    values = pd.concat(parts, axis=1)
    return values.where(values > LEAST_VALUE)


def _ask(client: Client, year: int, query: dict[str, str]) -> list[list[str | None]]:
    key = services.api_key("acs")

    def read(response: requests.Response) -> list[list[str | None]]:
        if response.status_code == requests.codes.bad_request:
            said = response.text[:200].replace(key, "KEY")
            raise InputError(f"the Census API says of {year}: {said}. Check `variables`")
        if response.history and is_web_page(response.content):
            raise InputError("the Census API refused CENSUS_API_KEY; check it, and activate it")
        return [] if response.status_code == requests.codes.no_content else read_json(response)

    url = _survey_url(client, year)
    return client.request(url, read, explained=(400,), params={**query, "key": key})
