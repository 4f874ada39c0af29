from sitescout.features.grid import check_cell_count
from sitescout.job import job
from sitescout.sources.reading import read_request
from sitescout.standard import read_area

with job(snakemake.wildcards.city):
    area = read_area(snakemake.input.area) if snakemake.input.get("area") else None
    result = read_request(snakemake.params.request, snakemake.input.files, area)
    if not area and (cell_m := snakemake.config["cell_m"].get(snakemake.wildcards.city)):
        check_cell_count(result.area.boundary, cell_m)
    result.write(snakemake.output[0])
