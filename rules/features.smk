# Standard inputs, turned into numbers per grid cell.

GRID_KEYS = ("cell_m", "grid_shift")


def per_cell(name, city, year):
    """The table that holds an input's values for each cell."""
    return f"results/{city}/cells/{PLAN.edition(city, name, int(year))}/{name}.parquet"


def cell_layers(wildcards):
    """In order of name: Snakemake sees no change in the order of a job's inputs."""
    names = sorted(CITIES[wildcards.city].layers)
    return [per_cell(LAYER_PREFIX + name, wildcards.city, wildcards.year) for name in names]


def cell_roads(wildcards):
    year = wildcards.get("year") or CITIES[wildcards.city].years[-1]
    return per_cell("roads", wildcards.city, year) if CITIES[wildcards.city].roads else []


def layer_of(wildcards):
    return PLAN.layer(wildcards.city, wildcards.layer, wildcards.edition)


def population_of(wildcards):
    """The layer that this one's counts are shared out by, as of the same edition."""
    name, years = layer_of(wildcards).share_by, CITIES[wildcards.city].years
    year = years[0] if wildcards.edition == "all" else max(int(wildcards.edition), years[0])
    return PLAN.standard(wildcards.city, LAYER_PREFIX + name, year) if name else []


rule density:
    """A year's kernel densities, as rasters and per cell, and the target's stores."""
    input:
        area=standard("boundary"),
        pois=standard("pois"),
        target=standard("target"),
    output:
        rasters=directory("results/{city}/{year}/density"),
        features=directory("results/{city}/{year}/features"),
    cache: True
    resources:
        **needs("density"),
    params:
        grid=settings("study", *GRID_KEYS),
        sorting=settings("study", "edge", "max_categories"),
        radii=settings("study", "radius_m", "min_radius_cells"),
        rasters=settings("study", "raster_cells"),
        listed_as=lambda wildcards: CITIES[wildcards.city].listed_as,
        code=code("density"),
    script:
        "../scripts/density.py"


rule cell_layer:
    """One layer's values for each cell."""
    input:
        area=standard("boundary"),
        layer="results/{city}/inputs/{edition}/layer-{layer}",
        population=population_of,
    output:
        "results/{city}/cells/{edition}/layer-{layer}.parquet",
    cache: True
    resources:
        **needs("layer"),
    params:
        grid=settings("study", *GRID_KEYS),
        name=lambda wildcards: wildcards.layer,
        layer=lambda w: layer_of(w).only("kind", "krige", "sum", "mean", "weight", "by"),
        code=code("cell_layer"),
    script:
        "../scripts/cell_layer.py"


rule cell_roads:
    """Each cell's distance from a main road."""
    input:
        area=standard("boundary"),
        roads="results/{city}/inputs/{edition}/roads",
    output:
        "results/{city}/cells/{edition}/roads.parquet",
    resources:
        **needs("layer"),
    params:
        grid=settings("study", *GRID_KEYS),
        code=code("cell_roads"),
    script:
        "../scripts/cell_roads.py"


rule own_and_rivals:
    """A year's own stores, and their competitors."""
    input:
        area=standard("boundary"),
        features=lambda w: "results/{city}/{year}/features" if CITIES[w.city].has_study else [],
        stores=standard("stores"),
        target=standard("target"),
        competitors=standard("competitors"),
        pois=lambda w: (
            standard("pois")(w)
            if any(s.category for s in CITIES[w.city].competitors) or not CITIES[w.city].has_study
            else []
        ),
    output:
        own=directory("results/{city}/{year}/own"),
        rivals=directory("results/{city}/{year}/rivals"),
    priority: 20
    resources:
        **needs("tables"),
    params:
        code=code("own_and_rivals"),
    script:
        "../scripts/own_and_rivals.py"
