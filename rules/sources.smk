# Users' files and downloads, turned into standard inputs.

from functools import cache

from sitescout.plan.checksums import checksum
from sitescout.plan.requests import plan_request

# To refuse too large a grid before anything is fetched. Not a param: it changes no output.
config = config | {"cell_m": {name: CITIES[name].study.cell_m for name in STUDY_CITIES}}


@cache
def request_for(city, name, edition):
    return plan_request(PLAN, city, name, edition)


def request(wildcards):
    return request_for(wildcards.city, wildcards.name, wildcards.edition)


def request_files(wildcards):
    """The user's own files rerun a job by their checksums, whatever their dates."""
    wanted = request(wildcards)
    return [file if file in wanted.receipts else ancient(file) for file in wanted.files]


rule read_input:
    """One edition of one input, in the city's CRS, with a record of what became of its rows."""
    input:
        files=request_files,
        area=lambda w: [] if w.name == "boundary" else PLAN.standard(w.city, "boundary"),
    output:
        directory("results/{city}/inputs/{edition}/{name}"),
    wildcard_constraints:
        name=NAME_PATTERN,
    cache: True
    resources:
        **needs("read"),
    params:
        request=lambda wildcards: request(wildcards).params,
        checksums=lambda wildcards: [checksum(file) for file in request(wildcards).own_files],
        code=code("read_input"),
    script:
        "../scripts/read_input.py"


rule read_quality:
    """Rows read, kept and dropped, and how much of the area each input covers."""
    input:
        inputs=lambda wildcards: PLAN.standard_inputs(wildcards.city),
    output:
        "results/{city}/quality.csv",
    localrule: True
    params:
        code=code("read_quality"),
    script:
        "../scripts/read_quality.py"
