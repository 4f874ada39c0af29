"""Fill in a template. Everything is escaped unless a template says otherwise."""

import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from sitescout.report import theme

ASSETS = Path(__file__).parent / "assets"


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["code"] = _with_code
    return environment.get_template(template).render(theme=theme, **values)


def _with_code(text: str) -> Markup:
    """Messages name config keys in backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
