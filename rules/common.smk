# Load and check the config, and define what all rules share.

import gc
import sys
from pathlib import Path

from sitescout.config.load import check_config
from sitescout.config.project import NAME_PATTERN
from sitescout.errors import ERROR_PREFIX, InputError
from sitescout.plan.code import code_hash
from sitescout.plan.inputs import LAYER_PREFIX, Plan, open_plan
from sitescout.plan.resources import NEEDS, threads_for

ROOT = Path(str(workflow.current_basedir)).parent


def load_plan():
    if workflow.modifier.parent_modifier is not None:  # used as a module
        return Plan(check_config(config), Path.cwd())
    # The files are read again, since Snakemake's own reading turns the code 050500 into 20800.
    files = workflow.overwrite_configfiles or [ROOT / "config" / "config.yaml"]
    return open_plan(*files, overrides=workflow.config_settings.config)


try:
    PLAN = load_plan()
except InputError as error:
    sys.exit(f"{ERROR_PREFIX}{error}")

CITIES = PLAN.cities
STUDY_CITIES = [name for name, city in CITIES.items() if city.has_study]
REVENUE_CITIES = [name for name, city in CITIES.items() if city.has_revenue]

# All that is loaded by now stays, so the garbage collector need not sweep it while planning.
gc.freeze()


wildcard_constraints:
    city=NAME_PATTERN,
    year=r"\d{4}",
    edition=r"all|\d{4}",


def code(script, *assets):
    """A param that changes with the library code behind a script."""
    return code_hash(ROOT / "scripts" / f"{script}.py", assets)


def needs(kind):
    """The memory and run time to ask a cluster for."""
    return {
        "mem_mb": lambda wildcards, input, attempt: NEEDS[kind].memory_mb(input, attempt),
        "runtime": lambda wildcards, input, attempt: NEEDS[kind].runtime_min(input, attempt),
    }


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
    """The standard inputs of the city's layers, in order of name."""
    names = sorted(CITIES[wildcards.city].layers)
    return [standard(LAYER_PREFIX + name)(wildcards) for name in names]
