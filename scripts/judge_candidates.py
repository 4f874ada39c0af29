import joblib
import numpy as np
import pandas as pd

from sitescout.config.catchments import Portfolio
from sitescout.forecast.export import with_coordinates
from sitescout.job import job
from sitescout.revenue.geography import load_geography
from sitescout.revenue.offers import weigh_offers, with_own_columns
from sitescout.revenue.projection import project
from sitescout.revenue.sites import like_stores
from sitescout.standard import XY, read_points
from sitescout.tables import read_json, write_csv, write_json

inputs, outputs, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.wildcards.city):
    geography = load_geography(inputs, inputs.network, **params.description)
    given, around = read_points(inputs.candidates), geography.around
    sites = geography.draw(
        like_stores(given, around.stores, geography.attributes), are_stores=False
    )
    features = geography.describe(sites)
    projection = project(joblib.load(inputs.model), features, **params.projection)
    offers = weigh_offers(
        sites.table,
        projection.predictions,
        read_json(inputs.verdict),
        joblib.load(inputs.market),
        geography.travel,
        around.demand,
        Portfolio(**params.portfolio),
    )
    table = offers.candidates.join(with_coordinates(given[XY], geography.crs, params.datums))
    score = np.nan
    if inputs.scores:
        # A score belongs to a place, and an id may have been escaped for spreadsheets.
        scores = pd.read_csv(
            inputs.scores, usecols=["lon", "lat", "score"], float_precision="round_trip"
        )
        score = table.merge(scores.drop_duplicates(), "left", ["lon", "lat"])["score"]
    table.insert(4, "score", score)

    geography.write_catchments(sites, outputs.catchments)
    features.to_parquet(outputs.features, index=False)
    projection.shap.to_parquet(outputs.shap)
    write_csv(projection.similar_stores, outputs.similar_stores)
    write_csv(with_own_columns(table, given), outputs.candidates)
    write_csv(offers.transfers, outputs.transfers)
    write_csv(offers.portfolio, outputs.portfolio)
    write_json(offers.summary, outputs.summary)
