# The study as it stands at parse time, and the helpers that all rules share.

import os
import shlex
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

SCRIPTS = Path(str(workflow.current_basedir)).resolve().parent / "workflow" / "scripts"
# First on the path, here and in the jobs, so that an installed tmasurv cannot shadow this one.
sys.path.insert(0, str(SCRIPTS))
JOB_PATH = shlex.quote(str(SCRIPTS)).replace("{", "{{").replace("}", "}}")
shell.prefix(f"set -euo pipefail; export PYTHONPATH={JOB_PATH}; ")

from tmasurv.errors import InputError, Problems
from tmasurv.launcher.check import check_tables
from tmasurv.launcher.study import demo_sheet, read_study
from tmasurv.launcher.machine import available_cores, hold_folder, settle_device
from tmasurv.launcher.stamps import code_hash, file_stamp, require_records, slide_files
from tmasurv.launcher.stop import stopping_on_mistakes

with stopping_on_mistakes():
    STUDY = read_study(config)
    # Snakemake has not yet told the workflow of this flag.
    if workflow.is_main_process and not {"--forceall", "-F"} & set(sys.argv):
        require_records()
config.update(STUDY.config)

DEMO = STUDY.demo
SLIDES = STUDY.slides
ENDPOINTS = list(config["cohort"].get("endpoints") or {})
SPLITS = STUDY.splits
RUNS = STUDY.runs
DEVICE = settle_device(config["device"])
TARGETS = defaultdict(list)

BUILD = "-cuda" if DEVICE == "cuda" else ""
PIXEL_ENV = f"../envs/pixels{BUILD}.yaml"
SURVIVAL_ENV = f"../envs/survival{BUILD}.yaml"
GPUS = int(DEVICE == "cuda")

# `threads:` alone would still start eight jobs on two processors. The executor is not known yet, but only a cluster
# run has a number of nodes.
if workflow.is_main_process and workflow.resource_settings.nodes is None:
    workflow.register_resource("_cores", min(workflow.resource_settings.cores or 1, available_cores()))
    workflow.register_resource("gpu", 1)


wildcard_constraints:
    slide="[^/]+",
    encoder="[^/]+",
    endpoint="[^/]+",
    model="[^/]+",
    split="[^/]+",


def drawn(*paths):
    """Those of the user's files that the demo draws. Only these are a rule's inputs."""
    return [path for path in paths if DEMO and path and os.path.normpath(path) in STUDY.demo_files]


def tracked(script, code=(), files=(), **settings):
    """A job's one param. Snakemake itself misses edits to imported modules, and files that carry an older date."""
    stamps = {str(path): file_stamp(path) for path in files if path and not drawn(path)}
    return {**settings, "code": code_hash(script, tuple(code)), "files": stamps}


def memory(mb):
    """Twice as much on each retry."""
    return lambda wildcards, attempt: mb * 2 ** (attempt - 1)


@cache
def table_problems():
    """Shows the tables' counts if they have no problem."""
    problems = Problems()
    if all(map(os.path.exists, STUDY.demo_files)):
        with problems.noting():
            print(*check_tables(config), sep="\n", file=sys.stderr)
    return problems


def check_settings(wildcards):
    files = {"slides": list(SLIDES.values()), "images": STUDY.image_groups, "features": STUDY.feature_files}
    return {**files, "found": table_problems().found}


def begin_run():
    with stopping_on_mistakes():
        hold_folder()
        if set(workflow.dag_settings.targets) != {"check"}:  # which goes on, to list the files' problems with them
            table_problems().raise_any()
