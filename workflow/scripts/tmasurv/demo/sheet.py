"""The demo's files. The plan needs them before a rule has drawn them."""

from tmasurv.settings import Demo

FOLDER = "demo"
SHEET, CLINICAL = f"{FOLDER}/slides.csv", f"{FOLDER}/clinical.csv"


def demo_sheet(demo: Demo) -> list[dict[str, str]]:
    """Its paths start from FOLDER."""
    return [{"slide": name, "path": f"slides/{name}.tiff", "map": f"maps/{name}.csv"} for name in demo.slides]


def demo_files(demo: Demo) -> list[str]:
    return [SHEET, CLINICAL, *(f"{FOLDER}/{row[key]}" for row in demo_sheet(demo) for key in ("path", "map"))]
