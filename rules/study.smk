# The density study.

from sitescout.plan.study import FOREST_KEYS, scopes, seed_batches

WORK = "results/{city}/{year}/work"
YEAR_TABLES = (
    "presence",
    "metrics",
    "importance",
    "coefficients",
    "categories",
    "rings",
    "road_bands",
    "zone_density",
    "zone_gaps",
    "radius_sensitivity",
)


wildcard_constraints:
    batch=r"\d+-\d+",
    scope="all|road_buffer",


def study_files(city):
    years = CITIES[city].years
    files = expand(f"results/{city}/{{year}}/{{file}}", year=years, file=["study.json", "density"])
    return files + expand(
        f"results/{city}/{{file}}", file=["advice.csv", "verification.csv", "quality.csv"]
    )


def batches(name):
    """The files of one kind of seed batch, for the job's city and year."""
    return lambda w: [
        f"results/{w.city}/{w.year}/work/{name}/{batch}.json"
        for batch in seed_batches(CITIES[w.city])
    ]


def scope_roads(wildcards):
    return cell_roads(wildcards) if wildcards.scope == "road_buffer" else []


def scope_buffer_m(wildcards):
    return CITIES[wildcards.city].study.road_buffer_m if wildcards.scope == "road_buffer" else None


def each_year(pattern, years=slice(None)):
    """A file for each of the city's years, and for each scope if the pattern names one."""
    return lambda w: [
        f"results/{w.city}/{year}/{file}"
        for year in CITIES[w.city].years[years]
        for file in dict.fromkeys(pattern.format(scope=scope) for scope in scopes(CITIES[w.city]))
    ]


def standard_each_year(name):
    """A standard input for each of the city's years, if it has that input."""
    return lambda w: [
        PLAN.standard(w.city, name, year)
        for year in CITIES[w.city].years
        if getattr(CITIES[w.city], name)
    ]


def fit_threads(wildcards, input):
    wanted = threads_for(input, mb_per_thread=1)  # about 1,500 cells
    if workflow.remote_exec or workflow.non_local_exec:
        return wanted
    # Two processes of one thread each beat one of two, which share Python's lock.
    return min(wanted, max(workflow.cores // 2, 1))


rule presence:
    """For a batch of seeds, how well a forest tells which cells hold a store."""
    input:
        features="results/{city}/{year}/features",
        layers=cell_layers,
    output:
        WORK + "/presence/{batch}.json",
    threads: fit_threads
    resources:
        **needs("forests"),
    params:
        forest=settings("study", "trees", "coarse_splits"),
        split=settings("study", "test_share"),
        code=code("presence"),
    script:
        "../scripts/presence.py"


rule unpruned:
    """For a batch of seeds, a forest on all features, whose importances decide the pruning."""
    input:
        features="results/{city}/{year}/features",
        layers=cell_layers,
    output:
        WORK + "/unpruned/{batch}.json",
    priority: 10
    threads: fit_threads
    resources:
        **needs("forests"),
    params:
        forest=settings("study", *FOREST_KEYS),
        split=settings("study", "test_share"),
        importance=settings("study", "importance"),
        code=code("unpruned"),
    script:
        "../scripts/unpruned.py"


rule regress:
    """For a batch of seeds, the three regressors on the kept features."""
    input:
        features="results/{city}/{year}/features",
        layers=cell_layers,
        unpruned=batches("unpruned"),
        roads=scope_roads,
    output:
        WORK + "/regress-{scope}/{batch}.json",
    threads: fit_threads
    resources:
        **needs("forests"),
    params:
        forest=settings("study", *FOREST_KEYS),
        split=settings("study", "test_share"),
        pruning=settings("study", "prune_below", "importance"),
        road_buffer_m=scope_buffer_m,
        code=code("regress"),
    script:
        "../scripts/regress.py"


rule predict_blocks:
    """Each cell's density, by models that did not train on its block."""
    input:
        features="results/{city}/{year}/features",
        layers=cell_layers,
        unpruned=batches("unpruned"),
        roads=scope_roads,
    output:
        WORK + "/blocks-{scope}.parquet",
    priority: 5
    threads: fit_threads
    resources:
        **needs("forests"),
    params:
        forest=settings("study", *FOREST_KEYS),
        blocks=settings("study", "block_cells", "folds"),
        pruning=settings("study", "prune_below"),
        road_buffer_m=scope_buffer_m,
        code=code("predict_blocks"),
    script:
        "../scripts/predict_blocks.py"


rule study_tables:
    """A year's tables, its cells and its summary."""
    input:
        area=standard("boundary"),
        roads=standard("roads"),
        zones=standard("zones"),
        features="results/{city}/{year}/features",
        layers=cell_layers,
        presence=batches("presence"),
        unpruned=batches("unpruned"),
        all=batches("regress-all"),
        road_buffer=lambda w: batches("regress-road_buffer")(w) if CITIES[w.city].roads else [],
        blocks=lambda w: expand(WORK + "/blocks-{scope}.parquet", scope=scopes(CITIES[w.city]), **w),
    output:
        **{name: f"results/{{city}}/{{year}}/{name}.csv" for name in YEAR_TABLES},
        cells="results/{city}/{year}/cells.parquet",
        summary="results/{city}/{year}/study.json",
    resources:
        **needs("tables"),
    params:
        study=settings(
            "study",
            "prune_below",
            "block_cells",
            "centre",
            "ring_m",
            "road_buffer_m",
            "road_band_m",
            "zone_buffer_m",
            "top_zones",
        ),
        layer_years=lambda w: {
            name: PLAN.edition(w.city, LAYER_PREFIX + name, int(w.year))
            for name in sorted(CITIES[w.city].layers)
        },
        synthetic=lambda wildcards: bool(CITIES[wildcards.city].generate),
        code=code("study_tables"),
    script:
        "../scripts/study_tables.py"


rule compare_years:
    """Whether zones with a gap then grew, for each pair of years, and the latest year's advice."""
    input:
        area=standard("boundary"),
        zones=standard_each_year("zones"),
        features=each_year("features"),
        blocks=each_year("work/blocks-{scope}.parquet"),
    output:
        verification="results/{city}/verification.csv",
        zones="results/{city}/verification_zones.csv",
        categories="results/{city}/category_changes.csv",
        change="results/{city}/change.parquet",
        advice="results/{city}/advice.csv",
    resources:
        **needs("tables"),
    params:
        years=lambda wildcards: CITIES[wildcards.city].years,
        study=settings("study", "block_cells", "top_zones"),
        code=code("compare_years"),
    script:
        "../scripts/compare_years.py"
