"""Where the Snakefile, its rules and its configs are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel carries the workflow inside the package; a checkout has it beside src/.
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = WORKFLOW / "Snakefile"
