from sitescout.features.cells import read_cells
from sitescout.job import job
from sitescout.study.models import Forest, min_max
from sitescout.study.seeds import Rounds, batch_seeds
from sitescout.tables import write_json

params = snakemake.params
with job(snakemake.wildcards.city):
    cells = read_cells(snakemake.input.features, snakemake.input.layers)
    seeds = batch_seeds(snakemake.wildcards.batch)
    rounds = Rounds(seeds, Forest(**params.forest), threads=snakemake.threads, **params.split)
    features, target = min_max(cells.features()), min_max(cells.target_per_km2())
    write_json(rounds.regress(features, target, ["rf"], **params.importance), snakemake.output[0])
