"""Who may use a road, in which direction, and how fast."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sitescout.config.base import nearest_name
from sitescout.config.catchments import WALK_KMH
from sitescout.errors import InputError

# OpenStreetMap's classes and TIGER's. The speeds allow for junctions and ordinary traffic.
DRIVE_KMH = {
    **{"motorway": 90, "trunk": 70, "primary": 55, "secondary": 45, "tertiary": 40},
    **{"motorway_link": 55, "trunk_link": 45, "primary_link": 40, "secondary_link": 35},
    **{"tertiary_link": 30, "unclassified": 30, "residential": 25, "road": 25, "service": 15},
    **{"living_street": 10, "track": 10},
    **{"s1100": 90, "s1200": 65, "s1400": 30, "s1500": 10, "s1630": 45, "s1640": 30},
    **{"s1730": 15, "s1740": 15, "s1780": 10},
}
PATHS = {"footway", "path", "pedestrian", "steps", "cycleway", "bridleway", "corridor"}
PATHS |= {"platform", "s1710", "s1720", "s1820", "s1830"}
NOT_STREETS = {"construction", "proposed", "abandoned", "raceway", "busway", "bus_guideway"}
MOTORWAYS = {"motorway", "motorway_link", "s1100", "s1630"}
OTHER_MAIN_KMH, OTHER_KMH = 50, 30
SHARE_OF_LIMIT = 0.9
_KM_PER_MILE = 1.609344
_BARRED = ["no", "private", "agricultural", "forestry", "delivery", "military", "emergency"]
_BARRED += ["psv", "bus", "permit", "restricted"]
_NO = ["", "no", "f", "false", "0"]


def road_use(roads: pd.DataFrame, mode: str, speeds_kmh: Mapping[str, float]) -> pd.DataFrame:
    """For each road: `forward_kmh` and `backward_kmh` (0 where barred), whether it has
    `frontage` from which it can be joined, and its `level` above the ground."""
    kind = _tag(roads, "road_class")
    bridge, tunnel = (~_tag(roads, name).isin(_NO) for name in ("bridge", "tunnel"))
    if mode == "walk":
        closed = kind.isin(MOTORWAYS | NOT_STREETS) & ~_tag(roads, "foot").eq("yes")
        closed |= _most_specific(roads, "foot", "access").isin(_BARRED)
        forward_kmh = backward_kmh = np.where(closed, 0, WALK_KMH)
    else:
        kmh, oneway = _driving_kmh(roads, kind, speeds_kmh), _tag(roads, "oneway")
        against = oneway.isin(["-1", "reverse", "t", "tf"])
        implied = _tag(roads, "junction").isin(["roundabout", "circular"])
        # A file without directions may draw a motorway once for both carriageways.
        implied |= kind.eq("motorway") & roads["from_osm"]
        with_ = oneway.isin(["yes", "true", "1", "ft"]) | (implied & oneway.eq(""))
        # Geofabrik's shapefiles write F and T for one-way, beside B for both.
        with_ |= oneway.eq("f") & oneway.eq("b").any()
        forward_kmh, backward_kmh = np.where(against, 0, kmh), np.where(with_, 0, kmh)
    layer = pd.to_numeric(_tag(roads, "layer"), errors="coerce").fillna(0)
    return pd.DataFrame(
        {
            "forward_kmh": forward_kmh,
            "backward_kmh": backward_kmh,
            "frontage": ~(kind.isin(MOTORWAYS) | bridge | tunnel),
            "level": layer.where(layer != 0, bridge.astype(int) - tunnel),
        }
    )


def speed_limits_kmh(maxspeed: pd.Series) -> pd.Series:
    """NaN for a zone code or anything else that isn't a speed; of a list, the first."""
    number = maxspeed.str.extract(r"^\W*(\d+(?:\.\d+)?)")[0].astype(float)
    kmh = number * np.where(maxspeed.str.contains("mph"), _KM_PER_MILE, 1)
    return kmh.where(kmh.between(3, 160))


def _driving_kmh(roads: pd.DataFrame, kind: pd.Series, given: Mapping[str, float]) -> pd.Series:
    for name in given:
        if name.casefold() not in DRIVE_KMH and not kind.eq(name.casefold()).any():
            known = nearest_name(name, sorted(roads["road_class"].dropna().astype(str).unique()))
            raise InputError(f"`speeds_kmh`: no road has the class '{name}'; {known}")
    # OSM's classes are all known, so any other is not for cars. Other files have their own.
    is_road = ~(roads["from_osm"] | kind.isin(PATHS | NOT_STREETS))
    unlisted_kmh = is_road * np.where(roads["is_main"], OTHER_MAIN_KMH, OTHER_KMH)
    usual_kmh = kind.map(DRIVE_KMH).fillna(unlisted_kmh)
    # A limit raises the usual speed only on main roads: nobody does 50 down a lane.
    limit_kmh = SHARE_OF_LIMIT * speed_limits_kmh(_tag(roads, "maxspeed"))
    kmh = limit_kmh.where((usual_kmh > 0) & (roads["is_main"] | (limit_kmh < usual_kmh)), np.nan)
    chosen_kmh = kind.map({name.casefold(): speed for name, speed in given.items()})
    barred = _most_specific(roads, "motorcar", "motor_vehicle", "vehicle", "access").isin(_BARRED)
    barred |= _tag(roads, "service").eq("emergency_access")
    return chosen_kmh.astype(float).fillna(kmh).fillna(usual_kmh).mask(barred, 0)


def _tag(roads: pd.DataFrame, name: str) -> pd.Series:
    if name not in roads:
        return pd.Series("", roads.index, "str")
    return roads[name].astype("string").fillna("").astype("str").str.strip().str.lower()


def _most_specific(roads: pd.DataFrame, *names: str) -> pd.Series:
    value = _tag(roads, names[0])
    for name in names[1:]:
        value = value.mask(value == "", _tag(roads, name))
    return value
