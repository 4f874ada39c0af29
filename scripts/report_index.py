import json
from pathlib import Path

from sitescout.report.templates import render

answers = [json.loads(Path(file).read_bytes()) for file in snakemake.input.answers]
Path(snakemake.output[0]).write_text(render("index.html.j2", answers=answers), encoding="utf-8")
