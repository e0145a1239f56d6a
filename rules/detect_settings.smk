from tmasurv.inputs.corrections import pixel_corrections

DETECT_MODULES = ["candidates", "cores", "corrections", "discs", "evidence", "lattice", "scene", "tissue"]
STATED_DIAMETER = config["detection"]["core_diameter_um"]

TARGETS["detect"] += expand("results/detect/{slide}.{kind}", slide=SLIDES, kind=["csv", "png"])
if STATED_DIAMETER:
    for target in ("detect", "assign", "stitch", "features", "evaluate"):
        TARGETS[target] += expand("results/detect/{slide}.diameter.txt", slide=SLIDES)


def drawn_slide(wildcards):
    return drawn(SLIDES[wildcards.slide]["path"])


def detect_settings(wildcards):
    """Every encoded patch hangs on these, so they hold nothing of the map, and of the corrections no pin or drop."""
    row = SLIDES[wildcards.slide]
    return tracked(
        "detect_cores.py",
        code=[*(f"detect.{module}" for module in DETECT_MODULES), "slides.reader", "slides.glass"],
        files=slide_files(row["path"]),
        path=row["path"],
        mpp=row["mpp"],
        corrections=pixel_corrections(row),
    )


def detection_picture_settings(wildcards):
    row = SLIDES[wildcards.slide]
    return tracked(
        "draw_detection.py",
        code=["figures.detection", "slides.reader", "slides.glass"],
        slide=row["slide"],
        path=row["path"],
        mpp=row["mpp"],
        synthetic=DEMO,
    )


def diameter_settings(wildcards):
    row = SLIDES[wildcards.slide]
    return tracked(
        "check_diameter.py",
        code=["detect.diameter", "slides.reader", "slides.glass"],
        path=row["path"],
        mpp=row["mpp"],
        diameter_um=STATED_DIAMETER,
    )
