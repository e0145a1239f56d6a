# Before any job overwrites them, the features that release 0.1.0 left in results/ are taken into the cache.
rule import_features:
    output:
        touch(IMPORTED),
    log:
        "results/logs/import_features.log",
    localrule: True
    conda:
        PIXEL_ENV
    params:
        job=PIXELS.importing,
    script:
        "../workflow/scripts/import_features.py"


# The features come first, so that the cache knows which entries the study uses as it now stands.
rule prune_cache:
    input:
        PIXELS.feature_files(PIXELS.encoders),
    log:
        "results/logs/prune_cache.log",
    localrule: True
    conda:
        PIXEL_ENV
    params:
        job=PIXELS.pruning,
    script:
        "../workflow/scripts/prune_cache.py"
