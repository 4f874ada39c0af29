# sitescout: where to open a store, what it would earn, and how far to trust that.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/runs.smk"
include: "rules/demo.smk"
include: "rules/fetch.smk"
include: "rules/sources.smk"
include: "rules/features.smk"
include: "rules/study.smk"
include: "rules/forecast.smk"
include: "rules/revenue.smk"
include: "rules/report.smk"


rule all:
    """Everything that the config allows, and the report."""
    default_target: True
    input:
        [study_files(city) + forecast_files(city) for city in STUDY_CITIES],
        [revenue_files(city) for city in REVENUE_CITIES],
        report_files(),


rule study:
    """The density study and its tables."""
    input:
        [study_files(city) for city in STUDY_CITIES],


rule forecast:
    """Scores, the shortlist and the backtest."""
    input:
        [forecast_files(city) for city in STUDY_CITIES],


rule revenue:
    """The revenue model and its candidates."""
    input:
        [revenue_files(city) for city in REVENUE_CITIES],
