# The revenue model, and its predictions for the candidates.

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
    return []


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
    threads: 8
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
        year=lambda wildcards: CITIES[wildcards.city].years[-1],
        code=code("train_revenue"),
    script:
        "../scripts/train_revenue.py"


rule predict_revenue:
    """Each candidate's revenue, interval, SHAP breakdown and similar stores."""
    input:
        model="results/{city}/revenue/model.joblib",
        candidates="results/{city}/revenue/candidate_features.parquet",
    output:
        predictions="results/{city}/revenue/predictions.parquet",
        shap="results/{city}/revenue/candidate_shap.parquet",
        similar_stores="results/{city}/revenue/similar_stores.csv",
    params:
        settings=settings("revenue", "similar_stores"),
        code=code("predict_revenue"),
    script:
        "../scripts/predict_revenue.py"
