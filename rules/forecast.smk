# Where such stores tend to open, and whether that ranking has worked before.

from sitescout.plan.forecast import backtest_caveat, earlier_years, input_datums


def forecast_files(city):
    scores = [f"results/{city}/{year}/forecast.parquet" for year in CITIES[city].years]
    tables = ["shortlist", "backtest", "quality"]
    tables += ["candidate_scores"] if CITIES[city].candidates else []
    return scores + [f"results/{city}/{table}.csv" for table in tables]


def before(file):
    """A file of each year before the job's."""
    return lambda w: [
        f"results/{w.city}/{year}/{file}" for year in earlier_years(CITIES[w.city], w.year)
    ]


def latest(file):
    return lambda w: f"results/{w.city}/{CITIES[w.city].years[-1]}/{file}"


def tested_years(wildcards):
    """The years that have a later one to be tested against."""
    return CITIES[wildcards.city].years[:-1]


def tested_layers(wildcards):
    names = [LAYER_PREFIX + name for name in sorted(CITIES[wildcards.city].layers)]
    return [per_cell(n, wildcards.city, year) for year in tested_years(wildcards) for n in names]


rule score:
    """Each cell's score for a year, from that year's data and earlier years' openings."""
    input:
        area=standard("boundary"),
        features="results/{city}/{year}/features",
        layers=cell_layers,
        roads=cell_roads,
        earlier_features=before("features"),
        earlier_scores=before("forecast.parquet"),
    output:
        scores="results/{city}/{year}/forecast.parquet",
        summary="results/{city}/{year}/forecast.json",
    resources:
        **needs("score"),
    params:
        blocks=settings("study", "block_cells", "folds"),
        forecast=settings("forecast", "match_m", "weights"),
        code=code("score"),
    script:
        "../scripts/score.py"


rule shortlist:
    """The best sites of the latest year, infill, white space, zones and the user's candidates."""
    input:
        area=standard("boundary"),
        features=latest("features"),
        scores=latest("forecast.parquet"),
        own=latest("own"),
        rivals=latest("rivals"),
        roads=cell_roads,
        stores=standard("stores"),
        zones=standard("zones"),
        inside=standard("inside"),
        outside=standard("outside"),
    output:
        shortlist="results/{city}/shortlist.csv",
        infill="results/{city}/infill.csv",
        white_space="results/{city}/white_space.csv",
        geopackage="results/{city}/shortlist.gpkg",
        zones="results/{city}/zone_scores.csv",
        sites=directory("results/{city}/forecast/sites"),
        summary="results/{city}/forecast/shortlist.json",
    resources:
        **needs("tables"),
    params:
        picks=settings("forecast", "sites", "rank_by", "competitors_m"),
        constraints=settings("forecast", "spacing_m", "near_road_m"),
        blocks=settings("study", "block_cells"),
        datums=lambda wildcards: input_datums(CITIES[wildcards.city]),
        code=code("shortlist"),
    script:
        "../scripts/shortlist.py"


rule score_candidates:
    """The user's candidates, described as the shortlist's sites are."""
    input:
        area=standard("boundary"),
        features=latest("features"),
        scores=latest("forecast.parquet"),
        own=latest("own"),
        rivals=latest("rivals"),
        stores=standard("stores"),
        zones=standard("zones"),
        candidates=standard("candidates"),
    output:
        "results/{city}/candidate_scores.csv",
    resources:
        **needs("tables"),
    params:
        picks=settings("forecast", "rank_by", "competitors_m"),
        blocks=settings("study", "block_cells"),
        datums=lambda wildcards: input_datums(CITIES[wildcards.city]),
        code=code("score_candidates"),
    script:
        "../scripts/score_candidates.py"


rule backtest:
    """Each ranking against the openings that followed it, and the verdict."""
    input:
        area=standard("boundary"),
        features=each_year("features"),
        scores=each_year("forecast.parquet", slice(-1)),
        gaps=each_year("work/blocks-all.parquet", slice(-1)),
        own=each_year("own", slice(-1)),
        rivals=each_year("rivals", slice(-1)),
        layers=tested_layers,
        roads=lambda w: [
            per_cell("roads", w.city, year) for year in tested_years(w) if CITIES[w.city].roads
        ],
        stores=standard_each_year("stores"),
        inside=standard("inside"),
        outside=standard("outside"),
    output:
        backtest="results/{city}/backtest.csv",
        curves="results/{city}/gain_curves.csv",
        own_backtest="results/{city}/backtest_own.csv",
        own_curves="results/{city}/gain_curves_own.csv",
        openings="results/{city}/openings.csv",
        verdict="results/{city}/verdict.json",
    resources:
        **needs("tables"),
    params:
        years=lambda wildcards: CITIES[wildcards.city].years,
        forecast=settings("forecast", "match_m", "rank_by"),
        constraints=settings("forecast", "spacing_m", "near_road_m"),
        blocks=settings("study", "block_cells"),
        has_competitors=lambda wildcards: bool(CITIES[wildcards.city].competitors),
        has_history=lambda wildcards: CITIES[wildcards.city].has_history,
        caveat=lambda wildcards: backtest_caveat(CITIES[wildcards.city]),
        datums=lambda wildcards: input_datums(CITIES[wildcards.city]),
        code=code("backtest"),
    script:
        "../scripts/backtest.py"
