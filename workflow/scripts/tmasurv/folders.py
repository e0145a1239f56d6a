"""Outputs that are whole folders, and the moving of results to superseded/.

Snakemake would empty such a folder, with anything that the user has put there. So a rule's output is only a marker in
it, and the folder keeps a list of the files that are the pipeline's.
"""

import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from tmasurv.tables import read_json, write_json

RESULTS, SUPERSEDED = Path("results"), Path("superseded")
DONE = ".done"
FILE_LIST = ".files.json"
UNFINISHED = ".unfinished"


def listed_files(folder: Path) -> list[Path]:
    return [folder / name for name in read_json(folder / FILE_LIST)] if (folder / FILE_LIST).exists() else []


def note_files(folder: Path, files: Iterable[Path]) -> None:
    write_json(sorted(str(path.relative_to(folder)) for path in files), folder / UNFINISHED)
    (folder / UNFINISHED).replace(folder / FILE_LIST)


def remove_empty_folders(path: Path) -> None:
    """Those that held `path`."""
    with suppress(OSError):  # at the first one that is not empty
        for folder in path.relative_to(RESULTS).parents[:-1]:
            (RESULTS / folder).rmdir()


def supersede(files: Iterable[Path], logs: Iterable[Path] = ()) -> None:
    """Moves them to the same place under superseded/, and says so. An earlier file there gets its date in its name."""
    files = [path for path in files if path.is_file()]
    for path in [*files, *filter(Path.is_file, logs)]:
        target = SUPERSEDED / path.relative_to(RESULTS)
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():
            made = datetime.fromtimestamp(target.stat().st_mtime)
            target.rename(target.with_stem(f"{target.stem}.{made:%Y-%m-%d_%H%M%S_%f}"))
        shutil.move(path, target)
        remove_empty_folders(path)
    if files:
        count = "1 file" if len(files) == 1 else f"{len(files)} files"
        print(f"Moved to {SUPERSEDED}/: {count} that the study no longer makes, such as {min(files)}.", file=sys.stderr)


@contextmanager
def filling(marker: str) -> Iterator[Path]:
    """Gives an empty folder, whose files then take the place of the pipeline's earlier ones beside `marker`."""
    folder = Path(marker).parent
    workspace = folder / f"{UNFINISHED}_files"
    shutil.rmtree(workspace, ignore_errors=True)
    workspace.mkdir(parents=True)
    try:
        yield workspace
        made = {folder / path.relative_to(workspace): path for path in workspace.rglob("*") if path.is_file()}
        supersede(set(listed_files(folder)) - set(made))
        note_files(folder, made)
        for target, path in made.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
    finally:
        shutil.rmtree(workspace)
    Path(marker).touch()
