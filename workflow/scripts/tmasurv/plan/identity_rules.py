"""The files and settings of the rules that check whose each core is against the tissue itself."""

from dataclasses import dataclass

from tmasurv.folders import DONE
from tmasurv.inputs.encoders import DESCRIPTORS, FOREIGN
from tmasurv.jobs import cores as jobs
from tmasurv.plan.pixel_rules import PixelRules
from tmasurv.plan.plan import Plan, Wildcards
from tmasurv.plan.stamps import Job


@dataclass(frozen=True)
class IdentityRules:
    plan: Plan

    @property
    def _encoder(self) -> str:
        """One whose features the models need anyway."""
        if not self.plan.sources:
            return FOREIGN
        of_runs = sorted((run.encoder for run in self.plan.image_runs.values()), key=lambda name: name == DESCRIPTORS)
        return [*of_runs, *self.plan.settings.encoders][0]

    @property
    def features(self) -> list[str]:
        return PixelRules(self.plan).feature_files([self._encoder])

    @property
    def verdicts(self) -> list[str]:
        """Nothing, in a study with no tissue."""
        return ["results/identity.csv", f"results/identity/{DONE}"] if self.plan.settings.cohort.has_tissue else []

    @property
    def passed(self) -> list[str]:
        return ["results/.identity_passed"] if self.verdicts else []

    @property
    def before_models(self) -> list[str]:
        return self.passed if self.plan.image_runs else []

    def check(self, wildcards: Wildcards) -> Job:
        return self.plan.job("check_identity", jobs.IdentityJob(self._encoder))

    def stop(self, wildcards: Wildcards) -> Job:
        stated = {row.slide: row.orientation for row in self.plan.sheet.slides.values() if row.orientation != "auto"}
        return self.plan.job("require_identity", jobs.IdentityStopJob(self.plan.settings.accepted_sections, stated))
