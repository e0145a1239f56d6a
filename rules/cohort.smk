include: "cohort_settings.smk"


rule build_cohort:
    input:
        cores=CORE_TABLE,
        clinical=drawn(*CLINICAL),
    output:
        cohort="results/survival/{endpoint}/cohort.csv",
    log:
        "results/logs/build_cohort/{endpoint}.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        settings=cohort_settings,
    script:
        "../workflow/scripts/build_cohort.py"


# Apart from the cohort, so that other covariates train no image model again.
rule gather_covariates:
    input:
        cohort="results/survival/{endpoint}/cohort.csv",
        clinical=drawn(*CLINICAL),
    output:
        variables="results/survival/{endpoint}/covariates.csv",
    log:
        "results/logs/gather_covariates/{endpoint}.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        settings=covariate_settings,
    script:
        "../workflow/scripts/gather_variables.py"


# What the tables show. No model reads it.
use rule gather_covariates as gather_characteristics with:
    output:
        variables="results/survival/{endpoint}/characteristics.csv",
    log:
        "results/logs/gather_characteristics/{endpoint}.log",
    params:
        settings=characteristic_settings,


rule list_exclusions:
    input:
        cores=CORE_TABLE,
        descriptors="results/bags/vgg16" if ("drs", "vgg16") in RUNS else [],
        clinical=drawn(*CLINICAL),
    output:
        exclusions="results/exclusions.csv",
    log:
        "results/logs/list_exclusions.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        settings=exclusion_settings,
    script:
        "../workflow/scripts/list_exclusions.py"
