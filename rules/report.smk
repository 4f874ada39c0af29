# The report: figures, the page, the workbook and the GeoPackage, and an index of the cities.

from sitescout.plan.report import about, left_out, report_inputs


def report_files():
    exports = expand("results/{city}/{file}", city=CITIES, file=["tables.xlsx", "layers.gpkg"])
    return [*exports, "results/index.html"]


def city_results(wildcards):
    return report_inputs(PLAN, wildcards.city)


def about_city(wildcards):
    return about(wildcards.city, CITIES[wildcards.city])


def parts_left_out(wildcards):
    return left_out(CITIES[wildcards.city])


rule report_figures:
    """Every figure, as PNG and SVG."""
    input:
        unpack(city_results),
    output:
        directory("results/{city}/figures"),
    priority: 1
    resources:
        **needs("report"),
    params:
        about=about_city,
        code=code("report_figures"),
    script:
        "../scripts/report_figures.py"


rule report_page:
    """The report as one page, and its answer as data."""
    input:
        unpack(city_results),
        figures="results/{city}/figures",
    output:
        page="results/{city}/report.html",
        answer="results/{city}/answer.json",
    resources:
        **needs("report"),
    params:
        about=about_city,
        left_out=parts_left_out,
        report=settings("report", "top_sites", "currency", "tiles", "tiles_credit"),
        code=code("report_page", "report/assets/*"),
    script:
        "../scripts/report_page.py"


rule report_exports:
    """Every table in one workbook, and every map layer in one GeoPackage."""
    input:
        unpack(city_results),
    output:
        workbook="results/{city}/tables.xlsx",
        layers="results/{city}/layers.gpkg",
    resources:
        **needs("report"),
    params:
        about=about_city,
        currency=lambda wildcards: CITIES[wildcards.city].report.currency,
        left_out=parts_left_out,
        code=code("report_exports"),
    script:
        "../scripts/report_exports.py"


rule report_index:
    """A page that leads to each city's report."""
    input:
        answers=expand("results/{city}/answer.json", city=CITIES),
        pages=expand("results/{city}/report.html", city=CITIES),
    output:
        "results/index.html",
    localrule: True
    params:
        code=code("report_index", "report/assets/*.j2", "report/assets/base.css"),
    script:
        "../scripts/report_index.py"
