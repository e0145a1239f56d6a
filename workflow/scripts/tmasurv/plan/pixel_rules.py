"""The files and settings of the rules that read slides and encode cores."""

from dataclasses import dataclass
from functools import cached_property

from tmasurv.cache.store import Cache
from tmasurv.inputs.corrections import pixel_corrections
from tmasurv.inputs.encoders import DESCRIPTORS, FOREIGN, encoder_entry
from tmasurv.inputs.maps import map_files
from tmasurv.inputs.scan_files import scan_files
from tmasurv.jobs import pixels as jobs
from tmasurv.plan.plan import Plan, Wildcards
from tmasurv.plan.stamps import Job


def feature_folder(encoder: str) -> str:
    return "results/descriptors" if encoder == DESCRIPTORS else f"results/features/{encoder}"


@dataclass(frozen=True)
class PixelRules:
    plan: Plan

    def _scan_files(self, source: str) -> list[str]:
        return [file for scan in self.plan.sources[source] for file in scan_files(scan.path)]

    def demo(self, wildcards: Wildcards) -> Job:
        return self.plan.job("draw_demo", self.plan.settings.demo)

    def demo_slide(self, wildcards: Wildcards) -> list[str]:
        return self.plan.demo_inputs([self.plan.sheet.slides[wildcards.slide].path])

    def demo_map(self, wildcards: Wildcards) -> list[str]:
        return self.plan.demo_inputs(
            map_files(self.plan.sheet.slides[wildcards.slide].map, self.plan.settings.tissue.maps)
        )

    def detection(self, wildcards: Wildcards) -> Job:
        """It holds nothing of the map, and of the corrections no pin or drop."""
        row = self.plan.sheet.slides[wildcards.slide]
        job = jobs.DetectionJob(row.scan, pixel_corrections(self.plan.corrections[row.slide]))
        return self.plan.job("detect_cores", job, large_files=self._scan_files(wildcards.slide))

    def detection_picture(self, wildcards: Wildcards) -> Job:
        row = self.plan.sheet.slides[wildcards.slide]
        return self.plan.job("draw_detection", jobs.DetectionPictureJob(row.scan, row.slide, self.plan.synthetic))

    @property
    def diameter_verdicts(self) -> list[str]:
        slides = self.plan.sheet.slides if self.plan.settings.core_diameter_um else {}
        return [f"results/detect/{slide}.diameter.txt" for slide in slides]

    def diameter(self, wildcards: Wildcards) -> Job:
        row, stated_um = self.plan.sheet.slides[wildcards.slide], self.plan.settings.core_diameter_um
        assert stated_um is not None
        return self.plan.job("check_diameter", jobs.DiameterJob(row.scan, stated_um))

    def assignment(self, wildcards: Wildcards) -> Job:
        row, maps = self.plan.sheet.slides[wildcards.slide], self.plan.settings.tissue.maps
        job = jobs.AssignmentJob(row, maps, self.plan.corrections[row.slide], self.plan.synthetic)
        return self.plan.job("assign_cores", job, tables=map_files(row.map, maps))

    def detected_cores(self, wildcards: Wildcards) -> list[str]:
        return [f"results/detect/{wildcards.source}.csv"] if self.plan.sheet.slides else []

    def segmentation(self, wildcards: Wildcards) -> Job:
        job = jobs.SegmentationJob(self.plan.sources[wildcards.source])
        return self.plan.job("segment_tissue", job, large_files=self._scan_files(wildcards.source))

    def weights(self, wildcards: Wildcards) -> Job:
        settings = self.plan.settings
        entry = encoder_entry(wildcards.encoder, settings.encoder_entries, settings.patches)
        if wildcards.encoder == DESCRIPTORS:  # it sees whole cores, whatever the patches are
            entry = {key: value for key, value in entry.items() if key not in ("size", "input", "mpp")}
        return self.plan.job("fetch_weights", jobs.WeightsJob(entry), large_files=[entry.get("weights")])

    def export(self, wildcards: Wildcards) -> Job:
        return self.plan.job("export_network", None)

    def network_files(self, wildcards: Wildcards) -> list[str]:
        endings = ["xml", "bin"] if self.plan.device == "cpu" else ["safetensors"]
        return [f"results/weights/{wildcards.encoder}.{ending}" for ending in endings]

    @cached_property
    def _study(self) -> str:
        return Cache(self.plan.settings.cache).study

    def extraction(self, wildcards: Wildcards) -> Job:
        settings, slide = self.plan.settings, self.plan.sheet.slides.get(wildcards.source)
        corrected = None
        if settings.stain_reference and slide and pixel_corrections(self.plan.corrections[slide.slide]):
            corrected = slide.scan
        job = jobs.ExtractionJob(
            settings.cache,
            self._study,
            self.plan.device,
            settings.patches.min_tissue,
            settings.stain_reference,
            corrected,
        )
        return self.plan.job("extract_features", job, large_files=[settings.stain_reference])

    def descriptors(self, wildcards: Wildcards) -> Job:
        settings = self.plan.settings
        job = jobs.DescriptorJob(
            settings.cache, self._study, self.plan.device, settings.drs.mpp, settings.drs.min_tissue_mm2
        )
        return self.plan.job("describe_cores", job)

    @cached_property
    def encoders(self) -> list[str]:
        """Those whose features or descriptors the study makes."""
        of_runs = [run.encoder for run in self.plan.image_runs.values() if run.encoder != FOREIGN]
        return list(dict.fromkeys([*self.plan.settings.encoders, *of_runs])) if self.plan.sources else []

    def feature_files(self, encoders: list[str]) -> list[str]:
        return [f"{feature_folder(encoder)}/{source}.h5" for encoder in encoders for source in self.plan.sources]

    def importing(self, wildcards: Wildcards) -> Job:
        return self.plan.job("import_features", jobs.CacheJob(self.plan.settings.cache))

    def pruning(self, wildcards: Wildcards) -> Job:
        lists = [f"{encoder}/{source}" for encoder in self.encoders for source in self.plan.sources]
        return self.plan.job("prune_cache", jobs.PruningJob(self.plan.settings.cache, lists))
