from tmasurv.inputs.maps import map_files, map_settings

TARGETS["assign"] += expand("results/assign/{slide}.csv", slide=SLIDES)


def drawn_map(wildcards):
    return drawn(SLIDES[wildcards.slide]["map"])


def assign_settings(wildcards):
    row = SLIDES[wildcards.slide]
    return tracked(
        "assign_cores.py",
        code=["dearray", "detect.corrections", "inputs", "slides.reader", "slides.glass"],
        files=[*map_files(row, config["cohort"]), row["corrections"]],
        row=dict(row),
        cohort=map_settings(config["cohort"]),
        synthetic=DEMO,
    )
