# What a site would earn, how much of that own stores would lose, and which sites to open.

from sitescout.plan.catchments import description, sales_year
from sitescout.plan.forecast import input_datums

REVENUE_TABLES = ["stores", "left_out", "outliers", "stages", "chains"]
REVENUE_DIAGNOSTICS = [
    "correlation",
    "lasso_path",
    "lasso_alpha",
    "selection",
    "boruta",
    "tuning",
    "variogram",
    "importances",
]


def revenue_files(city):
    has_candidates = CITIES[city].candidates or CITIES[city].has_study
    names = ["stores", "candidates"] if has_candidates else ["stores"]
    return [f"results/{city}/revenue/{name}.csv" for name in names]


def rival_stores(wildcards):
    city = CITIES[wildcards.city]
    return latest("rivals")(wildcards) if city.target or city.competitors else []


def candidate_sites(wildcards):
    return standard("candidates")(wildcards) or f"results/{wildcards.city}/forecast/sites"


def candidate_site_scores(wildcards):
    city = CITIES[wildcards.city]
    name = "candidate_scores" if city.candidates else "shortlist"
    return f"results/{wildcards.city}/{name}.csv" if city.has_study else []


def site_description(wildcards):
    return description(PLAN, wildcards.city)


def revenue_settings(section, *names):
    return lambda w: getattr(CITIES[w.city].revenue, section).only(*names)


SURROUNDINGS = {
    "area": standard("boundary"),
    "stores": standard("stores"),
    "rivals": rival_stores,
    "pois": standard("pois"),
    "roads": standard("roads"),
    "layers": layers,
}


rule describe_stores:
    """The road network, each own store's catchments, and what lies in and near them."""
    input:
        **SURROUNDINGS,
    output:
        network="results/{city}/revenue/network.npz",
        catchments="results/{city}/revenue/store_catchments.parquet",
        summary="results/{city}/revenue/catchments.json",
        features="results/{city}/revenue/store_features.parquet",
    priority: 20
    resources:
        **needs("catchments"),
    params:
        travel=revenue_settings("catchment", "mode", "speeds_kmh"),
        description=site_description,
        code=code("describe_stores"),
    script:
        "../scripts/describe_stores.py"


rule train_revenue:
    """The revenue model, its verdict, and its accuracy on held-out stores."""
    input:
        stores="results/{city}/revenue/store_features.parquet",
    output:
        **{name: f"results/{{city}}/revenue/{name}.csv" for name in REVENUE_TABLES},
        **{name: f"results/{{city}}/revenue/diagnostics/{name}.csv" for name in REVENUE_DIAGNOSTICS},
        summary="results/{city}/revenue/summary.json",
        shap="results/{city}/revenue/store_shap.parquet",
        model="results/{city}/revenue/model.joblib",
    priority: 20
    threads: lambda wildcards, input: threads_for(input, mb_per_thread=0.15)  # some 150 stores
    resources:
        **needs("revenue"),
    params:
        settings=settings(
            "revenue",
            "selector",
            "stability_threshold",
            "boruta_rounds",
            "tuning_trials",
            "folds",
            "repeats",
            "test_share",
            "coverage",
            "min_months",
            "recent_years",
            "seed",
        ),
        year=lambda wildcards: sales_year(CITIES[wildcards.city]),
        code=code("train_revenue"),
    script:
        "../scripts/train_revenue.py"


rule fit_huff:
    """Travel times to own stores and competitors, and the decay that fits the stores' revenue."""
    input:
        stores=standard("stores"),
        rivals=rival_stores,
        layers=layers,
        network="results/{city}/revenue/network.npz",
    output:
        market="results/{city}/revenue/market.joblib",
        summary="results/{city}/revenue/huff.json",
    resources:
        **needs("catchments"),
    params:
        description=site_description,
        huff=revenue_settings("portfolio", "decay", "size"),
        stores=settings("revenue", "min_months"),
        code=code("fit_huff"),
    script:
        "../scripts/fit_huff.py"


rule judge_candidates:
    """Each candidate's revenue, interval, transfer and net gain, and the best set of them."""
    input:
        **SURROUNDINGS,
        candidates=candidate_sites,
        scores=candidate_site_scores,
        network="results/{city}/revenue/network.npz",
        model="results/{city}/revenue/model.joblib",
        verdict="results/{city}/revenue/summary.json",
        market="results/{city}/revenue/market.joblib",
    output:
        candidates="results/{city}/revenue/candidates.csv",
        transfers="results/{city}/revenue/transfers.csv",
        portfolio="results/{city}/revenue/portfolio.csv",
        summary="results/{city}/revenue/portfolio.json",
        similar_stores="results/{city}/revenue/similar_stores.csv",
        shap="results/{city}/revenue/candidate_shap.parquet",
        catchments="results/{city}/revenue/candidate_catchments.parquet",
        features="results/{city}/revenue/candidate_features.parquet",
    resources:
        **needs("candidates"),
    params:
        description=site_description,
        projection=settings("revenue", "similar_stores"),
        portfolio=revenue_settings("portfolio", "sites", "budget", "cost", "spacing_m"),
        datums=lambda wildcards: input_datums(CITIES[wildcards.city]),
        code=code("judge_candidates"),
    script:
        "../scripts/judge_candidates.py"
