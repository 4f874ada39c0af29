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
    write_json(rounds.presence(min_max(cells.features()), cells.stores > 0), snakemake.output[0])
