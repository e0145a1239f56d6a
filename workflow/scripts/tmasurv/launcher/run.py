"""The start and the end of a run. `workflow` is Snakemake's object, which knows the executor only after parsing."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tmasurv.dearray.counts import slides_to_look_at
from tmasurv.errors import Problems
from tmasurv.folders import RESULTS
from tmasurv.jobs.cores import CheckJob
from tmasurv.launcher.machine import available_cores, hold_folder
from tmasurv.launcher.results import move_stale_results, note_outputs
from tmasurv.launcher.stop import stopping_on_mistakes
from tmasurv.plan.check import check_tables
from tmasurv.plan.plan import Plan, Wildcards
from tmasurv.plan.stamps import Job
from tmasurv.plan.targets import Targets

# An input of each rule that has no other. See `begin_records`.
RECORDS_BEGAN = ".snakemake/records_began"
NETWORK_MB = 3500
COPIES_OF_WEIGHTS = 3  # while they are loaded


def begin_records() -> None:
    """Snakemake takes a result for up to date if it has no record of it. So this file's new date reruns all."""
    recorded = any(Path(".snakemake").glob("metadata/*")) or Path(".snakemake/metadata.db").exists()
    if not recorded or not Path(RECORDS_BEGAN).exists():
        Path(RECORDS_BEGAN).parent.mkdir(exist_ok=True)
        Path(RECORDS_BEGAN).touch()


def memory(mb: int) -> Callable[[Wildcards, int], int]:
    """Twice as much on each retry."""
    return lambda wildcards, attempt: mb * 2 ** (attempt - 1)


def network_memory(wildcards: Wildcards, input: Any, attempt: int) -> int:
    return memory(NETWORK_MB + COPIES_OF_WEIGHTS * int(input.size_mb))(wildcards, attempt)


@dataclass(frozen=True)
class Launcher:
    plan: Plan
    targets: Targets
    workflow: Any

    def threads(self, wanted: int) -> Callable[[Wildcards], int]:
        return lambda wildcards: min(wanted, available_cores()) if self.workflow.local_exec else wanted

    @cached_property
    def _table_problems(self) -> Problems:
        """Shows the tables' counts if they have no problem."""
        problems = Problems()
        if all(Path(path).exists() for path in self.plan.demo_files):
            with problems.noting():
                print(*check_tables(self.plan.settings, self.plan.bags), sep="\n", file=sys.stderr)
        return problems

    def check(self, wildcards: Wildcards) -> Job:
        job = CheckJob(self.plan.sheet, self.plan.settings.tissue.maps, self.plan.bags, self._table_problems.found)
        return self.plan.job("check", job)

    def prediction_targets(self, wildcards: Wildcards) -> list[str]:
        with stopping_on_mistakes():
            return self.targets.predict(wildcards)

    @property
    def _only_checks(self) -> bool:
        return set(self.workflow.dag_settings.targets) == {"check"}

    @cached_property
    def _outputs(self) -> dict[str, list[str]]:
        """Those behind this run's targets, which may be files that the user names, each with its job's logs."""
        return {str(path): list(map(str, job.log)) for job in self.workflow.dag.jobs for path in job.output}

    def _hold_to_this_machine(self) -> None:
        """`threads:` alone would still start eight jobs on two processors, and with --jobs, any number."""
        scheduler = self.workflow.scheduler
        cores = min(self.workflow.resource_settings.cores or sys.maxsize, available_cores())
        limits = {"_cores": cores, "gpu": scheduler.global_resources.get("gpu", 1)}
        scheduler.global_resources.update(limits)
        scheduler.resources.update(limits)

    def begin(self) -> None:
        with stopping_on_mistakes():
            hold_folder()
            if not self._only_checks:  # which goes on, to list the files' problems with those of the tables
                self._table_problems.raise_any()
                note_outputs(self._outputs)
        if self.workflow.local_exec:
            self._hold_to_this_machine()

    def end(self) -> None:
        self._move_stale_results()
        self._name_slides_to_look_at()

    def _name_slides_to_look_at(self) -> None:
        tables = {row.slide: f"results/assign/{name}.csv" for name, row in self.plan.sheet.slides.items()}
        if not tables or not set(tables.values()) <= set(self._outputs):
            return
        not_made = {str(path) for job in self.workflow.dag.needrun_jobs() for path in job.output}
        if lines := slides_to_look_at(tables, stopped=[slide for slide, path in tables.items() if path in not_made]):
            print(f"Slides that need a look: {len(lines)} of {len(tables)}.", *lines, sep="\n", file=sys.stderr)
        elif set(self.workflow.dag_settings.targets) == {"assign"}:
            print("Every slide is assigned, and no core's position is in doubt.", file=sys.stderr)

    def _move_stale_results(self) -> None:
        model = self.plan.settings.predict.model
        # A study that tries its own saved model on its own patients has not given up its other results.
        if self._only_checks or (model and Path(model).resolve().is_relative_to(RESULTS.resolve())):
            return
        scans = [scan.path for scans in self.plan.sources.values() for scan in scans]
        users_files = scans + [row.path for row in self.plan.sheet.feature_files]
        move_stale_results(self.targets.results.union(self._outputs), users_files)
