from pathlib import Path

import pandas as pd

from tmasurv.demo.cohort import draw_cohort
from tmasurv.demo.sheet import demo_sheet
from tmasurv.job import start
from tmasurv.settings import Demo

job = start(snakemake, Demo)
folder = Path(snakemake.output[0]).parent
draw_cohort(pd.DataFrame(demo_sheet(job)), job.patients_per_slide, job.core_um, folder)
