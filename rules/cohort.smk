rule build_cohort:
    input:
        RECORDS_BEGAN,
        cores=CORES.table,
        clinical=CORES.demo_clinical,
    output:
        cohort="results/survival/{endpoint}/cohort.csv",
    log:
        "results/logs/build_cohort/{endpoint}.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        job=CORES.cohort,
    script:
        "../workflow/scripts/build_cohort.py"


# Apart from the cohort, so that other covariates train no image model again.
rule gather_covariates:
    input:
        cohort="results/survival/{endpoint}/cohort.csv",
        clinical=CORES.demo_clinical,
    output:
        variables="results/survival/{endpoint}/covariates.csv",
    log:
        "results/logs/gather_covariates/{endpoint}.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        job=CORES.covariates,
    script:
        "../workflow/scripts/gather_variables.py"


# What the tables show. No model reads it.
use rule gather_covariates as gather_characteristics with:
    output:
        variables="results/survival/{endpoint}/characteristics.csv",
    log:
        "results/logs/gather_characteristics/{endpoint}.log",
    params:
        job=CORES.characteristics,


rule list_exclusions:
    input:
        RECORDS_BEGAN,
        cores=CORES.table,
        descriptors=CORES.descriptor_bags,
        clinical=CORES.demo_clinical,
    output:
        exclusions="results/exclusions.csv",
    log:
        "results/logs/list_exclusions.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        job=CORES.exclusions,
    script:
        "../workflow/scripts/list_exclusions.py"
