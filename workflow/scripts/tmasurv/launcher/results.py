"""The list of the files in results/ that the pipeline made, by which those that it no longer makes are moved aside."""

from collections.abc import Collection, Mapping
from pathlib import Path

from tmasurv import formats
from tmasurv.folders import DONE, FILE_LIST, RESULTS, listed_files, remove_empty_folders, supersede
from tmasurv.tables import read_json, write_json
from tmasurv.upgrade.records import results_of_0_1_0

MADE = RESULTS / ".made.json"
Outputs = dict[str, list[str]]  # each output, with its job's logs


def _read() -> Outputs:
    if not MADE.exists():
        return results_of_0_1_0()
    stored = read_json(MADE)
    formats.require_known_format(stored["format"], formats.LIST_OF_RESULTS, MADE)
    return stored["outputs"]


def _write(outputs: Outputs) -> None:
    RESULTS.mkdir(exist_ok=True)
    write_json({"format": formats.LIST_OF_RESULTS, "outputs": outputs}, MADE.with_suffix(".unfinished"))
    MADE.with_suffix(".unfinished").replace(MADE)


def note_outputs(outputs: Mapping[str, list[str]]) -> None:
    """Before they are made, since the run may be killed."""
    _write(_read() | {path: logs for path, logs in outputs.items() if Path(path).is_relative_to(RESULTS)})


def move_stale_results(current: Collection[str], users_files: Collection[str]) -> None:
    """A result that the config names as one of `users_files` has become an input, and stays."""
    made = _read()
    kept = {path: logs for path, logs in made.items() if path in current}
    if len(kept) == len(made):
        return
    stale = {Path(path) for path in made if path not in kept}
    markers = {path for path in stale if path.name.startswith(".")}
    files = (stale - markers).union(*(listed_files(path.parent) for path in markers if path.name == DONE))
    logs = {log for path in made if path not in kept for log in made[path]}.difference(*kept.values())
    inputs = {Path(path).resolve() for path in users_files}
    supersede([path for path in files if path.resolve() not in inputs], logs=map(Path, logs))

    lists = {path.with_name(FILE_LIST) for path in markers if path.name == DONE}
    for path in markers | lists:
        path.unlink(missing_ok=True)
        remove_empty_folders(path)
    _write(kept)
