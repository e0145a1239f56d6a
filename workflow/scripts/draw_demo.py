from pathlib import Path

import pandas as pd

from tmasurv.demo.cohort import draw_cohort
from tmasurv.job import start

settings = start(snakemake)
folder = Path(snakemake.output[0]).parent
draw_cohort(pd.DataFrame(settings["sheet"]), settings["patients_per_slide"], settings["core_um"], folder)
