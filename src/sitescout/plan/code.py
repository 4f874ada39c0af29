"""A hash of the library code behind a script, so that editing it reruns the rule."""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


@cache
def _imported_files(file: Path) -> frozenset[Path]:
    """The package's modules that a file imports, inside functions too."""
    names: set[str] = set()
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    own = (name.split(".") for name in names if name.startswith(f"{PACKAGE.name}."))
    files = (PACKAGE.joinpath(*parts[1:]).with_suffix(".py") for parts in own)
    return frozenset(file for file in files if file.is_file())


@cache
def code_hash(script: Path, assets: tuple[str, ...] = ()) -> str:
    """Covers the script, all that it imports, and `assets`: globs within the package."""
    files, unread = set(), {script}
    while unread:
        file = unread.pop()
        files.add(file)
        unread |= _imported_files(file) - files
    files.update(file for pattern in assets for file in PACKAGE.glob(pattern) if file.is_file())
    # Contents alone, so that two installations of one release share a cache.
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
