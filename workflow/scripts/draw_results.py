from tmasurv.figures.auc import draw_auc
from tmasurv.figures.c_index import draw_c_index
from tmasurv.figures.calibration import draw_calibration
from tmasurv.figures.kaplan_meier import draw_kaplan_meier
from tmasurv.figures.style import Style, save
from tmasurv.job import start
from tmasurv.jobs.results import FigureJob
from tmasurv.tables import read_result

job = start(snakemake, FigureJob)
style = Style(**vars(job.figures), synthetic=job.synthetic, titles=job.titles)
tables = {name: read_result(path, text=["variable", "level"]) for name, path in snakemake.input.items()}
with style.applied():
    figures = {
        "c_index": draw_c_index(tables["summary"], tables["folds"], style),
        "kaplan_meier": draw_kaplan_meier(tables["summary"], tables["kaplan_meier"], tables["at_risk"], style),
        "calibration": draw_calibration(tables["accuracy"], tables["calibration"], style),
        "auc": draw_auc(tables["auc"], tables["accuracy"]["time_unit"].iloc[0], style),
    }
    for name, figure in figures.items():
        save(figure, [snakemake.output[name], snakemake.output[f"{name}_pdf"]])
