import joblib
import numpy as np

from sitescout.config.catchments import Catchment, Portfolio
from sitescout.features.catchments import band_names, plan_travel
from sitescout.features.network import read_network
from sitescout.job import job
from sitescout.revenue.cannibalisation import fit_huff, huff_summary
from sitescout.revenue.geography import demand_of
from sitescout.standard import read_points, xy_m
from sitescout.tables import write_json

inputs, params = snakemake.input, snakemake.params
with job(snakemake.wildcards.city):
    described = params.description
    catchment = Catchment(**described["catchment"])
    settings = Portfolio(**params.huff, demand=described["demand"])
    huff, fit = fit_huff(
        read_points(inputs.stores),
        xy_m(read_points(inputs.rivals)) if inputs.rivals else np.empty((0, 2)),
        plan_travel(catchment, read_network(inputs.network)),
        demand_of(described["layers"], inputs.layers, settings.demand),
        settings,
        year=described["year"],
        **params.stores,
    )
    joblib.dump(huff, snakemake.output.market)
    summary = huff_summary(huff, fit, settings, horizon=band_names(catchment)[-1])
    write_json(summary, snakemake.output.summary)
