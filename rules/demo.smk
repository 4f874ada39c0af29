# The synthetic demo city.


rule generate_city:
    """The files of a synthetic city, and in truth.csv the spatial effect planted in its sales."""
    output:
        expand(
            "results/{{city}}/synthetic/{file}",
            file=[
                *expand("{name}.geojson", name=["boundary", "roads", "zones"]),
                *expand("{name}.csv", name=["house_prices", "stores", "candidates", "truth"]),
                *expand("pois_{year}.csv", year=[2022, 2024]),
                *expand(
                    "{name}_{year}.tif", name=["population", "night_lights"], year=[2022, 2024]
                ),
            ],
        ),
    resources:
        **needs("tables"),
    params:
        seed=lambda wildcards: CITIES[wildcards.city].generate.seed,
        code=code("generate_city"),
    script:
        "../scripts/generate_city.py"
