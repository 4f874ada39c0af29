"""Read one input of a small city, as the workflow would."""

import json
from pathlib import Path

import pytest
import shapely

from sitescout.config.load import check_config
from sitescout.errors import InputError
from sitescout.plan.inputs import Plan
from sitescout.sources.api import read_input

BERLIN = [13.2, 52.4, 13.6, 52.6]
BEIJING = [116.2, 39.8, 116.6, 40.1]


def read(name, source, bbox=BERLIN, **city):
    """`source` is a path, or the input's settings; `city` adds to the city's keys."""
    settings = {"years": 2021, "boundary": {"bbox": bbox}, "pois": "unused", "target": "unused"}
    settings |= city
    if name.startswith("layer-"):
        settings["layers"] = {name.removeprefix("layer-"): source}
    else:
        settings[name] = source
    config = json.loads(json.dumps({"cities": {"town": settings}}, default=str))
    return read_input(Plan(check_config(config), Path()), "town", name)


def refusal(*arguments, **options):
    with pytest.raises(InputError) as error:
        read(*arguments, **options)
    return str(error.value)


def write(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def write_features(path, shapes, **columns):
    features = [
        {
            "type": "Feature",
            "properties": {name: values[at] for name, values in columns.items()},
            "geometry": shape and shapely.geometry.mapping(shape),
        }
        for at, shape in enumerate(shapes)
    ]
    document = {"type": "FeatureCollection", "features": features}
    return write(path, json.dumps(document, ensure_ascii=False))
