"""`tmasurv init`: sets up a study's folder. Snakemake runs it."""

import argparse
import csv
import sys
from collections import Counter
from io import StringIO
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SNAKEFILE = str(ROOT / "Snakefile")
TEMPLATES = Path(__file__).parent / "study"
SLIDE_SUFFIXES = (".mrxs", ".svs", ".ndpi", ".scn", ".bif", ".czi", ".tif", ".tiff", ".dcm")


def find_slides(folder: Path) -> dict[str, Path]:
    """Each slide under `folder`, by a name of its own. A folder of DICOM files counts as one slide."""
    files = [file for file in sorted(folder.rglob("[!.]*")) if file.suffix.lower() in SLIDE_SUFFIXES and file.is_file()]
    slides = {(file.parent if file.suffix.lower() == ".dcm" else file): file for file in reversed(files)}
    stems = Counter(place.stem.casefold() for place in slides)
    return {
        place.stem if stems[place.stem.casefold()] == 1 else place.relative_to(folder).as_posix(): file
        for place, file in sorted(slides.items())
    }


def slide_sheet(slides: dict[str, Path], study: Path) -> str:
    def as_text(cell: str) -> str:
        return cell if cell[0] not in "=+-@" else f"_{cell}"  # or a spreadsheet would run it

    sheet = StringIO()
    writer = csv.writer(sheet, lineterminator="\n")
    writer.writerow(["slide", "path", "map", "block", "stain", "orientation", "mpp", "corrections"])
    for name, file in slides.items():
        inside = f"./{file.relative_to(study)}" if file.is_relative_to(study) else file
        writer.writerow([as_text(name), inside, "", "", "", "", "", ""])
    return sheet.getvalue()


def study_files(study: Path, demo: bool, slides: dict[str, Path]) -> dict[str, str]:
    sources = {str(file.relative_to(ROOT)): file for file in ROOT.glob("profiles/*/config.yaml")}
    sources["Snakefile"] = TEMPLATES / "Snakefile"
    sources["config.yaml"] = (ROOT if demo else TEMPLATES) / "config.yaml"
    files = {name: source.read_text() for name, source in sources.items()}
    if demo:
        return files
    return files | {
        "slides.csv": slide_sheet(slides, study),
        "clinical.csv": "patient_id,months,status,age,sex,stage\n",
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="tmasurv")
    init = parser.add_subparsers(required=True).add_parser("init", help="set up a study's folder")
    init.add_argument("folder", type=Path)
    source = init.add_mutually_exclusive_group()
    source.add_argument("--demo", action="store_true", help="the synthetic demo study")
    source.add_argument("--slides", type=Path, metavar="DIR", help="list the slides under DIR (default: FOLDER)")
    args = parser.parse_args()

    study = args.folder.resolve()
    if study.is_file():
        sys.exit(f"{args.folder} is a file. Name a folder for the study.")
    slides = find_slides((args.slides or study).resolve())
    if args.slides and not slides:
        sys.exit(f"{args.slides} holds no slides ({', '.join(SLIDE_SUFFIXES)}).")
    for name, text in study_files(study, args.demo, slides).items():
        path = study / name
        print(f"{'kept ' if path.exists() else 'wrote'} {args.folder / name}")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    first = "" if args.demo else "Fill in slides.csv, clinical.csv and config.yaml. "
    print(f"{first}Then, in {args.folder}: snakemake --cores 8 --use-conda")
