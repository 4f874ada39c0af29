"""The answer as plain text, for the terminal. Light enough for the command to import."""

import json
from pathlib import Path
from textwrap import wrap

from sitescout.text import printable

ANSWER_FILE = "answer.json"
_WIDTH = 100


def headline(city_folder: str | Path) -> str:
    """The top sites and the verdicts of a finished city."""
    answer = json.loads(Path(city_folder, ANSWER_FILE).read_bytes())
    lines = [answer["title"] + " [SYNTHETIC DATA]" * answer["synthetic"]]
    lines += [line for text in answer["lead"] for line in wrap(text, _WIDTH)]
    for picks in answer["picks"]:
        lines += ["", *wrap(f"{picks['title']}. {picks['order']}", _WIDTH)]
        for site in picks["sites"]:
            parts = [f"{site['id']:<4} {site['place']}", f"({site['lat']:.5f}, {site['lon']:.5f})"]
            parts += [site[key] for key in ("figure", "doubt") if site.get(key)]
            lines.append("  " + "  ".join(parts))
            lines += [f"       {text}" for text in site["why"][:1]]
    for verdict in answer["verdicts"]:
        lines += ["", f"{verdict['about']}: {verdict['title']}."]
        lines += [f"  {line}" for line in wrap(verdict["text"], _WIDTH - 2, break_on_hyphens=False)]
    return "\n".join(map(printable, lines))
