"""What a script or module imports, read from its source."""

import ast
from functools import cache

from runner import ROOT

SCRIPTS = ROOT / "workflow/scripts"


def imported(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    names = {
        f"{node.module}.{alias.name}" for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    }
    return names | {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}


@cache
def modules(path):
    """The library's files that `path` imports."""
    named = [SCRIPTS / name.replace(".", "/") for name in imported(path) if name.startswith("tmasurv.")]
    return {file for name in named for part in (name, name.parent) if (file := part.with_suffix(".py")).is_file()}


def reached(paths):
    """`paths`, and the library's files that they import through any number of steps."""
    further = set(paths).union(*map(modules, paths))
    return further if further == set(paths) else reached(further)
