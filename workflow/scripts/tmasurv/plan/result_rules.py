"""The files and settings of the rules that make tables, figures and the report, for a study or for a saved model."""

from dataclasses import dataclass
from importlib.metadata import version

from tmasurv import __version__
from tmasurv.folders import DONE
from tmasurv.inputs.clinical import horizon
from tmasurv.jobs import results as jobs
from tmasurv.plan.identity_rules import IdentityRules
from tmasurv.plan.model_rules import ModelRules, model_folder
from tmasurv.plan.plan import Plan, Wildcards
from tmasurv.plan.runs import USUAL_CLINICAL_MODEL, encoder_of
from tmasurv.plan.stamps import SCRIPTS, Job
from tmasurv.training import registry

TABLES = [
    *("predictions", "summary", "folds", "differences", "batches", "accuracy", "auc", "calibration", "horizon"),
    *("table1", "table1_splits", "table2", "subgroups", "kaplan_meier", "at_risk"),
]
READERS_TABLES = ["readers_votes", "readers_agreement", "readers_survival", "readers_morphology"]
MAIN_FIGURES = ["c_index", "kaplan_meier", "calibration", "auc"]
CAPTIONS = SCRIPTS.parent / "captions"


@dataclass(frozen=True)
class ResultRules:
    plan: Plan

    @property
    def _has_readers(self) -> bool:
        return bool(self.plan.settings.analysis.readers.columns)

    @property
    def table_names(self) -> list[str]:
        return TABLES + READERS_TABLES if self._has_readers else TABLES

    def tables(self, folder: str, only: list[str] | None = None) -> dict[str, str]:
        return {name: f"{folder}/{name}.csv" for name in self.table_names if only is None or name in only}

    def figure_folders(self, folder: str) -> dict[str, str]:
        names = ["forest", "subgroups", "readers"] if self._has_readers else ["forest", "subgroups"]
        return {name: f"{folder}/{name}/{DONE}" for name in names}

    @property
    def endpoint_folders(self) -> dict[str, str]:
        return {name: f"results/{self.plan.study}/{name}" for name in self.plan.settings.cohort.endpoints}

    @property
    def evaluations(self) -> list[str]:
        """Every table and figure."""
        files = []
        for folder in self.endpoint_folders.values():
            files += [f"{folder}/{name}.{ending}" for name in MAIN_FIGURES for ending in ("png", "pdf")]
            files += [*self.tables(folder).values(), *self.figure_folders(folder).values()]
        return files

    def risks(self, wildcards: Wildcards) -> list[str]:
        trained = self.plan.settings.cohort.endpoints[wildcards.endpoint].trained_on or wildcards.endpoint
        folders = [model_folder(trained, run.model, run.features) for run in self.plan.runs]
        return [f"{folder}/{split.name}.csv" for folder in folders for split in self.plan.splits]

    def evaluation(self, wildcards: Wildcards) -> Job:
        cohort = self.plan.settings.cohort
        endpoint = cohort.endpoints[wildcards.endpoint]
        job = jobs.EvaluationJob(
            runs=self.plan.runs,
            splits=self.plan.splits,
            random_folds=not (cohort.fold_column or cohort.fold_groups),
            horizon=horizon(endpoint),
            time_unit=endpoint.time_unit,
            covariates=cohort.covariates,
            analysis=self.plan.settings.analysis,
        )
        return self.plan.job("evaluate", job)

    def _figures(self, script: str) -> Job:
        titles = {run.model: registry.spec(run.model).title for run in self.plan.runs}
        return self.plan.job(
            script, jobs.FigureJob(self.plan.settings.figures, self.plan.synthetic, titles, self.plan.runs)
        )

    def main_figures(self, wildcards: Wildcards) -> Job:
        return self._figures("draw_results")

    def analysis_figures(self, wildcards: Wildcards) -> Job:
        return self._figures("draw_analyses")

    @property
    def heatmap_folders(self) -> dict[str, str]:
        """With the bag of each."""
        models = ModelRules(self.plan)
        return {
            f"results/{study}/heatmaps/{run.features}": run.bag
            for study in models.heatmap_studies
            for run in models.heatmap_runs
        }

    @property
    def _slide_files(self) -> dict[str, str]:
        return {row.slide: f"results/assign/{name}" for name, row in self.plan.sheet.slides.items()}

    @property
    def _bags_of_encoders(self) -> dict[str, str]:
        """By what paths call the encoder, which for a saved model on feature files is not its own."""
        return {encoder_of(name): f"results/bags/{name}" for name in sorted(self.plan.image_runs)}

    @property
    def report_inputs(self) -> list[str]:
        folders = [*self.heatmap_folders, *self._bags_of_encoders.values()]
        files = [*self.evaluations, *(f"{folder}/{DONE}" for folder in folders)]
        if self.plan.image_runs:
            files += IdentityRules(self.plan).verdicts + IdentityRules(self.plan).passed
            files += [f"{stem}.{ending}" for stem in self._slide_files.values() for ending in ("csv", "png")]
        if self.plan.settings.cohort.endpoints:
            files.append("results/exclusions.csv")
        if self.plan.saved_header:
            files.append("results/predict/predictions.csv")
        return files

    def report(self, wildcards: Wildcards) -> Job:
        plan, settings = self.plan, self.plan.settings
        specs = [registry.spec(run.model) for run in plan.runs]
        words = {one.name: jobs.ModelWords(one.title, one.methods, one.cutoff, "preset" in one.reads) for one in specs}
        job = jobs.ReportJob(
            cohort=settings.cohort,
            splitting=settings.splitting,
            preset=settings.training_preset,
            folds=[split.fold for split in ModelRules(plan).first_repeat],
            bags=plan.bags,
            runs=plan.runs,
            models=words,
            main_model=plan.main_model,
            clinical_model=USUAL_CLINICAL_MODEL,
            saved_header=plan.saved_header,
            saved_file=settings.predict.model,
            endpoints=self.endpoint_folders,
            tables=self.table_names,
            slides=self._slide_files if plan.image_runs else {},
            checks_identity=bool(plan.image_runs),
            heatmaps=self.heatmap_folders,
            encoders=self._bags_of_encoders,
            synthetic=plan.synthetic,
            device=plan.device,
            versions={"tmasurv": __version__, "snakemake": version("snakemake")},
        )
        texts = [SCRIPTS / "tmasurv/report/page.html", *(CAPTIONS / f"{name}.rst" for name in MAIN_FIGURES)]
        return plan.job("write_report", job, code=texts)
