include: "strips_settings.smk"


if SOURCES:

    rule lay_out_strips:
        input:
            assigned=list(ASSIGNED.values()),
            tissue=list(TISSUE.values()),
        output:
            cores="results/cores.csv",
        log:
            "results/logs/lay_out_strips.log",
        localrule: True
        conda:
            PIXEL_ENV
        params:
            settings=stitch_settings,
        script:
            "../workflow/scripts/lay_out_strips.py"

    rule draw_strips:
        input:
            cores="results/cores.csv",
            tissue=list(TISSUE.values()),
        output:
            strips=directory("results/stitched"),
        log:
            "results/logs/draw_strips.log",
        conda:
            PIXEL_ENV
        threads: 4
        resources:
            mem_mb=memory(3000),
            runtime=120,
        params:
            settings=strips_settings,
        script:
            "../workflow/scripts/draw_strips.py"

    rule gather_bags:
        input:
            cores="results/cores.csv",
            features=feature_files,
        output:
            bags=directory("results/bags/{encoder}"),
        log:
            "results/logs/gather_bags/{encoder}.log",
        conda:
            PIXEL_ENV
        resources:
            mem_mb=memory(2000),
            runtime=30,
        params:
            settings=tracked("gather_bags", GATHER_CODE),
        script:
            "../workflow/scripts/gather_bags.py"

elif STUDY.feature_files:

    rule list_feature_files:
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
            settings=foreign_settings,
        script:
            "../workflow/scripts/list_feature_files.py"

    rule gather_foreign_bags:
        input:
            cores="results/cores.csv",
            encoder="results/feature_files.json",
        output:
            bags=directory("results/bags/features"),
        log:
            "results/logs/gather_foreign_bags.log",
        conda:
            SURVIVAL_ENV
        resources:
            mem_mb=memory(2000),
            runtime=30,
        params:
            settings=tracked("gather_foreign_bags", GATHER_CODE),
        script:
            "../workflow/scripts/gather_foreign_bags.py"
