rule check_identity:
    input:
        cores="results/cores.csv",
        features=IDENTITY.features,
    output:
        verdicts="results/identity.csv",
        pictures="results/identity/.done",
    log:
        "results/logs/check_identity.log",
    conda:
        PIXEL_ENV if PLAN.sources else SURVIVAL_ENV
    resources:
        mem_mb=memory(3000),
        runtime=30,
    params:
        job=IDENTITY.check,
    script:
        "../workflow/scripts/check_identity.py"


# Apart from the check, since a job that stops loses its outputs, and the verdicts must stay.
rule require_identity:
    input:
        verdicts="results/identity.csv",
    output:
        touch("results/.identity_passed"),
    log:
        "results/logs/require_identity.log",
    localrule: True
    conda:
        PIXEL_ENV if PLAN.sources else SURVIVAL_ENV
    params:
        job=IDENTITY.stop,
    script:
        "../workflow/scripts/require_identity.py"
