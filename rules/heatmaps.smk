rule score_patches:
    input:
        unpack(MODELS.scoring_inputs),
        bags="results/bags/{features}/.done",
        cores="results/cores.csv",
    output:
        scores="results/{study}/patch_scores/{features}.csv",
    log:
        "results/logs/score_patches/{study}/{features}.log",
    conda:
        SURVIVAL_ENV
    resources:
        mem_mb=memory(2000),
        runtime=30,
    params:
        job=MODELS.scoring,
    script:
        "../workflow/scripts/score_patches.py"


rule draw_heatmaps:
    input:
        scores="results/{study}/patch_scores/{features}.csv",
        cores="results/cores.csv",
        strips=MODELS.strips_of,
        tissue=CORES.tissue,
    output:
        heatmaps="results/{study}/heatmaps/{features}/.done",
    log:
        "results/logs/draw_heatmaps/{study}/{features}.log",
    conda:
        PIXEL_ENV
    resources:
        mem_mb=memory(2000),
        runtime=30,
    params:
        job=MODELS.heatmaps,
    script:
        "../workflow/scripts/draw_heatmaps.py"
