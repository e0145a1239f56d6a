from snakemake.utils import min_version

min_version("9.27")

# A study given with --configfile inherits nothing from a config.yaml in the working folder.
if "cohort" not in config:

    configfile: "config.yaml"


include: "rules/common.smk"
include: "rules/demo.smk"
include: "rules/detect.smk"
include: "rules/assign.smk"
include: "rules/features.smk"
include: "rules/cache.smk"
include: "rules/cores.smk"
include: "rules/identity.smk"
include: "rules/cohort.smk"
include: "rules/train.smk"
include: "rules/evaluate.smk"
include: "rules/predict.smk"
include: "rules/heatmaps.smk"
include: "rules/report.smk"
include: "rules/check.smk"


onstart:
    LAUNCHER.begin()


onsuccess:
    LAUNCHER.end()


onerror:
    LAUNCHER.end()


rule all:
    default_target: True
    input:
        TARGETS.all,


rule detect:
    input:
        TARGETS.detect,


# Its command does nothing, but makes each call a run, which ends by naming the slides that need a look.
rule assign:
    input:
        TARGETS.assign,
    log:
        "results/logs/assign.log",
    localrule: True
    conda:
        PIXEL_ENV.removeprefix("../")
    shell:
        "true"


rule stitch:
    input:
        TARGETS.stitch,


rule features:
    input:
        TARGETS.features,


rule identity:
    input:
        TARGETS.identity,


rule evaluate:
    input:
        TARGETS.evaluate,


rule predict:
    input:
        LAUNCHER.prediction_targets,
