# Load and check the config, and define what all rules share.

import sys
from pathlib import Path

from snakemake.utils import update_config

from sitescout.config.load import check_config, read_config
from sitescout.config.project import NAME_PATTERN
from sitescout.errors import InputError
from sitescout.job import ERROR_PREFIX
from sitescout.plan.code import code_hash
from sitescout.plan.inputs import LAYER_PREFIX, Plan

ROOT = Path(str(workflow.current_basedir)).parent


def load_plan():
    if workflow.modifier.parent_modifier is not None:  # used as a module
        return Plan(check_config(config), Path.cwd())
    # The files are read again, since Snakemake's own reading turns the code 050500 into 20800.
    files = [Path(file) for file in workflow.overwrite_configfiles] or [ROOT / "config/config.yaml"]
    settings, folder = {}, files[0].parent
    for file in files:
        part = read_config(file)
        folder = file.parent if "cities" in part and "cities" not in settings else folder
        update_config(settings, part)
    update_config(settings, workflow.config_settings.config)
    return Plan(check_config(settings), folder.resolve())


try:
    PLAN = load_plan()
except InputError as error:
    sys.exit(f"{ERROR_PREFIX}{error}")

CITIES = PLAN.cities
STUDY_CITIES = [name for name, city in CITIES.items() if city.has_study]
REVENUE_CITIES = [name for name, city in CITIES.items() if city.has_revenue]


wildcard_constraints:
    city=NAME_PATTERN,
    year=r"\d{4}",
    edition=r"all|\d{4}",


def code(script, *assets):
    """A param that changes with the library code behind a script."""
    return code_hash(ROOT / "scripts" / f"{script}.py", assets)


def settings(section, *names):
    """A param with just the named settings of the job's city."""
    return lambda wildcards: getattr(CITIES[wildcards.city], section).only(*names)


def standard(name):
    """A standard input for the job's city and year (or latest year); none if it isn't read."""

    def folder(wildcards):
        year = int(wildcards.get("year") or CITIES[wildcards.city].years[-1])
        if name == "boundary" or PLAN.feeds(
            wildcards.city, name, PLAN.edition(wildcards.city, name, year)
        ):
            return PLAN.standard(wildcards.city, name, year)
        return []

    return folder


def layers(wildcards):
    """The standard inputs of the city's layers, in the config's order."""
    return [standard(LAYER_PREFIX + name)(wildcards) for name in CITIES[wildcards.city].layers]
