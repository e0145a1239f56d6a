include: "heatmaps_settings.smk"


rule score_patches:
    input:
        unpack(scoring_inputs),
        bags="results/bags/{encoder}",
    output:
        scores="results/{study}/patch_scores/{encoder}.csv",
    log:
        "results/logs/score_patches/{study}/{encoder}.log",
    conda:
        SURVIVAL_ENV
    resources:
        mem_mb=memory(2000),
        runtime=30,
    params:
        settings=scoring_settings,
    script:
        "../workflow/scripts/score_patches.py"


rule draw_heatmaps:
    input:
        scores="results/{study}/patch_scores/{encoder}.csv",
        cores="results/cores.csv",
        strips="results/stitched",
        tissue=list(TISSUE.values()),
    output:
        heatmaps=directory("results/{study}/heatmaps/{encoder}"),
    log:
        "results/logs/draw_heatmaps/{study}/{encoder}.log",
    conda:
        PIXEL_ENV
    resources:
        mem_mb=memory(2000),
        runtime=30,
    params:
        settings=heatmap_settings,
    script:
        "../workflow/scripts/draw_heatmaps.py"
