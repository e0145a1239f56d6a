"""Cross-validated C-index of `amil` under each preset, beside `ridge`, `cph` and `combined`, on real cohorts.

    OMP_NUM_THREADS=1 PYTHONPATH=workflow/scripts python benchmarks/accuracy.py COHORTS OUT --seeds 0 1 2

COHORTS has a folder for each cohort, with a config.yaml that gives `cohort.features`, `cohort.fold_column` and an
endpoint `os`. Each fold's result is kept in OUT, so a run can be resumed; empty OUT after a change to the models.
"""

import argparse
import contextlib
import itertools
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from tmasurv.bags.gather import gather_foreign
from tmasurv.bags.stored import read_bags
from tmasurv.cohort.build import build_cohort, build_variables
from tmasurv.cores.from_features import cores_in_feature_files
from tmasurv.cores.use import decide_use
from tmasurv.inputs.bags import WHOLE_STUDY, Bag
from tmasurv.inputs.sheets import read_sheet
from tmasurv.plan.config import read_settings
from tmasurv.settings import FitSettings
from tmasurv.stats.concordance import c_index
from tmasurv.tables import read_result, write_table
from tmasurv.training import registry, trainer
from tmasurv.training.examples import patient_bags
from tmasurv.training.interface import Patients
from tmasurv.training.networks import AttentionNetwork
from tmasurv.training.recipes import PRESETS
from tmasurv.training.splits import as_patients


def load(folder: Path, out: Path) -> tuple[Patients, np.ndarray]:
    """The patients as the workflow would gather them, and their folds."""
    with contextlib.chdir(folder):
        settings = read_settings(yaml.safe_load(Path("config.yaml").read_text()))
        cores, encoder = cores_in_feature_files(read_sheet(settings.tissue).feature_files)
        cores = decide_use(cores, [Bag(WHOLE_STUDY)])
        gather_foreign(cores[cores.used], encoder, out)
        cohort = build_cohort("os", cores, settings.cohort, settings.splitting)
        covariates = build_variables(cohort.index, settings.cohort)
    return as_patients(cohort, covariates, read_bags(out)), cohort["fold"].to_numpy()


def fold_risks(train: Patients, test: Patients, preset: str, seed: int) -> dict[str, np.ndarray]:
    recipe = PRESETS[preset]
    if not recipe.ensemble:
        # The first member is the whole model. The other four only give inner risks, at four times the cost.
        member = trainer.start_members(AttentionNetwork, patient_bags(train), train, recipe, seed, "cpu")[0]
        trainer.train_together([member], recipe)
        return {f"amil ({preset})": trainer.predict(member.network, patient_bags(test))}
    settings = FitSettings(seed, preset)
    amil = registry.spec("amil").fit(train, settings)
    train, test = replace(train, image_risk=amil.inner_risk), replace(test, image_risk=amil.risk(test))
    others = {name: registry.spec(name).fit(train, settings).risk(test) for name in ("ridge", "cph", "combined")}
    return {f"amil ({preset})": test.image_risk, **others}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--cohorts", nargs="+", default=["tcga_luad", "tcga_kirc", "tcga_blca", "hancock_tma"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--presets", nargs="+", choices=list(PRESETS), default=list(PRESETS))
    args = parser.parse_args()

    tables = []
    for cohort in args.cohorts:
        out = (args.out / cohort).resolve()
        out.mkdir(parents=True, exist_ok=True)
        patients, folds = load(args.folder / cohort, out)
        for preset, seed, fold in itertools.product(args.presets, args.seeds, np.unique(folds)):
            path = out / f"{preset}_seed_{seed}_fold_{fold}.csv"
            if not path.exists():
                started, test = time.process_time(), patients.subset(folds == fold)
                risks = fold_risks(patients.subset(folds != fold), test, preset, seed)
                scores = [c_index(test.time, test.event, risk) for risk in risks.values()]
                write_table(pd.DataFrame({"model": list(risks), "c_index": scores}), path.with_suffix(".part"))
                path.with_suffix(".part").rename(path)
                print(f"{cohort} {path.stem}: {time.process_time() - started:.1f} CPU seconds", flush=True)
            tables.append(read_result(path).assign(cohort=cohort, seed=seed))

    results = pd.concat(tables)
    table = results.pivot_table("c_index", "model", "cohort", sort=False)
    print(table.assign(tcga=table.filter(like="tcga").mean(axis=1), all=table.mean(axis=1)).round(4).to_string())
    print("\nMean of the TCGA cohorts, by seed")
    print(results[results["cohort"].str.contains("tcga")].pivot_table("c_index", "model", "seed").round(4).to_string())


if __name__ == "__main__":
    main()
