# What the cohort's jobs read, and their settings.

from tmasurv.cohort.settings import for_cohort, for_exclusions, for_variables
from tmasurv.inputs.names import local_path
from tmasurv.inputs.sheets import WAYS_IN
from tmasurv.launcher.check import with_analysis

CLINICAL = [local_path(config["cohort"]["clinical"])] if config["cohort"]["clinical"] else []
WAY_IN = next((way for way in WAYS_IN if config["cohort"][way]), None)
CORE_TABLE = "results/cores.csv" if WAY_IN else []
COHORT_CODE = [
    *(f"cohort.{name}" for name in ("build", "folds", "stored")),
    *(f"inputs.{name}" for name in ("files", "reader", "values", "names", "ids", "dates")),
    *(f"inputs.{name}" for name in ("endpoints", "clinical", "splits", "join")),
]

if ENDPOINTS:
    TARGETS["evaluate"] += ["results/exclusions.csv", *expand("results/survival/{name}/cohort.csv", name=ENDPOINTS)]


def cohort_settings(wildcards):
    return tracked("build_cohort", COHORT_CODE, CLINICAL, **for_cohort(config, wildcards.endpoint))


def covariate_settings(wildcards):
    return tracked("gather_variables", COHORT_CODE, CLINICAL, cohort=for_variables(config["cohort"]), further=[])


def characteristic_settings(wildcards):
    cohort, further = with_analysis(config)
    return tracked("gather_variables", COHORT_CODE, CLINICAL, cohort=for_variables(cohort), further=further)


def exclusion_settings(wildcards):
    code = [*COHORT_CODE, "strips.bags", "drs.store"]
    return tracked("list_exclusions", code, CLINICAL, cohort=for_exclusions(config["cohort"]))
