# The table of cores, and the strips and bags that are views of it.

if PLAN.sources:

    rule list_cores:
        input:
            detected=CORES.detected,
            diameters=PIXELS.diameter_verdicts,
            assigned=CORES.assigned,
            tissue=CORES.tissue,
        output:
            cores="results/cores.csv",
        log:
            "results/logs/list_cores.log",
        localrule: True
        conda:
            PIXEL_ENV
        params:
            job=CORES.listing,
        script:
            "../workflow/scripts/list_cores.py"

    rule draw_strips:
        input:
            cores="results/cores.csv",
            tissue=CORES.tissue,
        output:
            strips="results/{strips}/.done",
        log:
            "results/logs/draw_strips/{strips}.log",
        wildcard_constraints:
            strips="stitched|stitched/[^/]+",
        conda:
            PIXEL_ENV
        threads: LAUNCHER.threads(4)
        resources:
            mem_mb=memory(3000),
            runtime=120,
        params:
            job=CORES.strips,
        script:
            "../workflow/scripts/draw_strips.py"

    rule gather_bags:
        input:
            cores="results/cores.csv",
            features=CORES.feature_files,
        output:
            bags="results/bags/{features}/.done",
        log:
            "results/logs/gather_bags/{features}.log",
        conda:
            PIXEL_ENV
        resources:
            mem_mb=memory(2000),
            runtime=30,
        params:
            job=CORES.gathering,
        script:
            "../workflow/scripts/gather_bags.py"

elif PLAN.sheet.feature_files:

    rule list_feature_files:
        input:
            RECORDS_BEGAN,
        output:
            cores="results/cores.csv",
            encoder="results/feature_files.json",
        log:
            "results/logs/list_feature_files.log",
        conda:
            SURVIVAL_ENV
        resources:
            mem_mb=memory(2000),
            runtime=30,
        params:
            job=CORES.feature_listing,
        script:
            "../workflow/scripts/list_feature_files.py"

    rule gather_foreign_bags:
        input:
            cores="results/cores.csv",
            encoder="results/feature_files.json",
        output:
            bags="results/bags/{features}/.done",
        log:
            "results/logs/gather_foreign_bags/{features}.log",
        conda:
            SURVIVAL_ENV
        resources:
            mem_mb=memory(2000),
            runtime=30,
        params:
            job=CORES.gathering,
        script:
            "../workflow/scripts/gather_foreign_bags.py"
