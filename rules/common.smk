# The study as it stands at parse time. The library's `plan` package gives each rule its files and settings.

import gc
import shlex
import sys
from pathlib import Path

SCRIPTS = Path(str(workflow.current_basedir)).resolve().parent / "workflow" / "scripts"
# First on the path, here and in the jobs, so that an installed tmasurv cannot shadow this one.
sys.path.insert(0, str(SCRIPTS))
JOB_PATH = shlex.quote(str(SCRIPTS)).replace("{", "{{").replace("}", "}}")
shell.prefix(f"set -euo pipefail; export PYTHONPATH={JOB_PATH}; ")

from tmasurv.launcher.machine import settle_device
from tmasurv.launcher.run import RECORDS_BEGAN, Launcher, begin_records, memory, network_memory
from tmasurv.launcher.stop import stopping_on_mistakes
from tmasurv.plan.core_rules import CoreRules
from tmasurv.plan.identity_rules import IdentityRules
from tmasurv.plan.model_rules import ModelRules
from tmasurv.plan.pixel_rules import PixelRules
from tmasurv.plan.plan import make_plan
from tmasurv.plan.result_rules import CAPTIONS, ResultRules
from tmasurv.plan.targets import IMPORTED, PLANNED, Targets

with stopping_on_mistakes():
    PLAN = make_plan(config, settle_device)
if workflow.is_main_process:
    begin_records()
# What is loaded by now lasts for the whole run. The collector would walk it again and again while the graph is built.
gc.freeze()

PIXELS = PixelRules(PLAN)
CORES = CoreRules(PLAN)
IDENTITY = IdentityRules(PLAN)
MODELS = ModelRules(PLAN)
RESULTS = ResultRules(PLAN)
TARGETS = Targets(PLAN)
LAUNCHER = Launcher(PLAN, TARGETS, workflow)

GPUS = 1 if PLAN.device == "cuda" else 0
PIXEL_ENV = "../envs/pixels-cuda.yaml" if GPUS else "../envs/pixels.yaml"
SURVIVAL_ENV = "../envs/survival-cuda.yaml" if GPUS else "../envs/survival.yaml"


wildcard_constraints:
    slide="[^/]+",
    source="[^/]+",
    encoder="[^/]+",
    features="[^/]+",
    endpoint="[^/]+",
    model="[^/]+",
    split="[^/]+",


rule note_plan:
    input:
        RECORDS_BEGAN,
    output:
        touch(PLANNED),
    localrule: True
    params:
        results=TARGETS.results_hash,
