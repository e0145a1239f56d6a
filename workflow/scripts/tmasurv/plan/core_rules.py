"""The files and settings of the rules that make the table of cores, strips, bags and cohorts."""

from dataclasses import dataclass

from tmasurv.cohort.settings import for_cohort, for_exclusions, for_folds, for_variables
from tmasurv.folders import DONE
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.encoders import DESCRIPTORS
from tmasurv.inputs.names import local_path
from tmasurv.jobs import cores as jobs
from tmasurv.plan.check import with_analysis
from tmasurv.plan.pixel_rules import PixelRules
from tmasurv.plan.plan import Plan, Wildcards
from tmasurv.plan.runs import encoder_of
from tmasurv.plan.stamps import Job


@dataclass(frozen=True)
class CoreRules:
    plan: Plan

    @property
    def detected(self) -> list[str]:
        return [f"results/detect/{slide}.csv" for slide in self.plan.sheet.slides]

    @property
    def assigned(self) -> list[str]:
        return [f"results/assign/{slide}.csv" for slide in self.plan.sheet.slides]

    @property
    def tissue(self) -> list[str]:
        return [f"results/tissue/{source}.h5" for source in self.plan.sources]

    @property
    def table(self) -> list[str]:
        """None in a study of a clinical table alone."""
        return ["results/cores.csv"] if self.plan.settings.cohort.has_tissue else []

    def listing(self, wildcards: Wildcards) -> Job:
        plan, patches = self.plan, self.plan.settings.patches
        maps = plan.settings.tissue.maps
        job = jobs.CoreListJob(plan.sheet.slides, plan.image_groups, maps, plan.bags, patches.size, patches.mpp)
        return plan.job("list_cores", job)

    def feature_listing(self, wildcards: Wildcards) -> Job:
        files = self.plan.sheet.feature_files
        job = jobs.FeatureListJob(files, self.plan.bags)
        return self.plan.job("list_feature_files", job, large_files=[row.path for row in files])

    def strips_folder(self, bag: Bag) -> str:
        """Under results/."""
        return "stitched" if len(self.plan.bags) == 1 else f"stitched/{bag.folder}"

    def strips(self, wildcards: Wildcards) -> Job:
        settings = self.plan.settings
        bag = next(bag for bag in self.plan.bags if self.strips_folder(bag) == wildcards.strips)
        job = jobs.StripsJob(bag, settings.patches.size, settings.patches.mpp, settings.lossless_strips)
        return self.plan.job("draw_strips", job)

    def feature_files(self, wildcards: Wildcards) -> list[str]:
        return PixelRules(self.plan).feature_files([encoder_of(wildcards.features)])

    def gathering(self, wildcards: Wildcards) -> Job:
        job = jobs.GatheringJob(self.plan.bag_of(wildcards.features), encoder_of(wildcards.features))
        return self.plan.job("gather_bags" if self.plan.sources else "gather_foreign_bags", job)

    @property
    def clinical(self) -> list[str]:
        path = self.plan.settings.cohort.clinical
        return [local_path(path)] if path else []

    @property
    def demo_clinical(self) -> list[str]:
        return self.plan.demo_inputs(self.clinical)

    def cohort(self, wildcards: Wildcards) -> Job:
        cohort, splitting = self.plan.settings.cohort, self.plan.settings.splitting
        job = jobs.CohortJob(for_cohort(cohort, wildcards.endpoint), for_folds(cohort, splitting), self.plan.bags)
        return self.plan.job("build_cohort", job, self.clinical)

    def covariates(self, wildcards: Wildcards) -> Job:
        job = jobs.VariablesJob(for_variables(self.plan.settings.cohort), [])
        return self.plan.job("gather_variables", job, self.clinical)

    def characteristics(self, wildcards: Wildcards) -> Job:
        cohort, further = with_analysis(self.plan.settings)
        return self.plan.job("gather_variables", jobs.VariablesJob(for_variables(cohort), further), self.clinical)

    @property
    def descriptor_bags(self) -> list[str]:
        runs = self.plan.image_runs
        return [f"results/bags/{name}/{DONE}" for name, run in runs.items() if run.encoder == DESCRIPTORS]

    def exclusions(self, wildcards: Wildcards) -> Job:
        job = jobs.ExclusionsJob(for_exclusions(self.plan.settings.cohort), self.plan.bags)
        return self.plan.job("list_exclusions", job, self.clinical)
