"""Time one fold of `amil` beside the published recipe in a plain bag-by-bag float32 loop, both on one thread.

    OMP_NUM_THREADS=1 PYTHONPATH=workflow/scripts python benchmarks/training.py

The published recipe trains for at least 51 epochs. A few are timed, and the result is scaled to that minimum.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import nn

from tmasurv.bags.stored import Bags
from tmasurv.settings import FitSettings
from tmasurv.stats.concordance import c_index
from tmasurv.training import registry
from tmasurv.training.interface import Patients
from tmasurv.training.loss import cox_loss
from tmasurv.training.recipes import PRESETS

WIDTH = 1024
CORES = 6


def simulate(path: Path, count: int, patches: int) -> tuple[Patients, np.ndarray]:
    """Patches of eight kinds of tissue. The hazard rises with the share of the first."""
    rng = np.random.default_rng(0)
    kinds, risk = rng.normal(size=(8, WIDTH)).astype(np.float32), rng.normal(size=count)
    with path.open("wb") as file:
        for share in 1 / (1 + np.exp(1 - risk)):
            kind = np.where(rng.random(patches) < share, 0, rng.integers(1, 8, patches))
            noise = rng.standard_normal((patches, WIDTH), np.float32) + 0.3 * rng.standard_normal(WIDTH, np.float32)
            (0.5 * kinds[kind] + noise).clip(min=0).astype(np.float16).tofile(file)
    ids = np.array([f"P{i:05}" for i in range(count)], object)
    edges = np.arange(count * CORES + 1) * patches // CORES
    cores = pd.DataFrame({"patient": ids.repeat(CORES), "start": edges[:-1], "stop": edges[1:]})
    bags = Bags(np.memmap(path, np.float16, "r", shape=(count * patches, WIDTH)), cores)
    death, last_contact = rng.exponential(90 * np.exp(-risk)), rng.uniform(24, 180, count)
    return Patients(ids, np.minimum(death, last_contact), death <= last_contact, bags=bags), risk


class PlainAmil(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project, self.predict = nn.Linear(WIDTH, 512), nn.Linear(512, 1)
        self.v, self.u, self.z = nn.Linear(512, 256), nn.Linear(512, 256), nn.Linear(256, 1)

    def forward(self, bag: torch.Tensor) -> torch.Tensor:
        h = self.project(bag).relu()
        return self.predict(self.z(self.v(h).tanh() * self.u(h).sigmoid())[:, 0].softmax(0) @ h)


def plain_epoch_seconds(train: Patients, epochs: int) -> float:
    """Four fifths of the patients train and the rest validate, with their bags already in memory."""
    recipe, network = PRESETS["published"], PlainAmil()
    bags = [torch.tensor(train.bags.features[start:stop], dtype=torch.float32) for start, stop in train.spans()]
    times, events = torch.tensor(train.time), torch.tensor(train.event)
    optimiser = torch.optim.Adam(network.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay)
    fitted = len(bags) * 4 // 5

    def loss(batch: torch.Tensor) -> torch.Tensor:
        return cox_loss(torch.cat([network(bags[i]) for i in batch]), times[batch], events[batch])

    started = time.process_time()
    for _ in range(epochs):
        for batch in torch.randperm(fitted).split(recipe.batch):
            optimiser.zero_grad()
            (loss(batch) + recipe.l1 * sum(weight.abs().sum() for weight in network.parameters())).backward()
            optimiser.step()
        with torch.no_grad():
            loss(torch.arange(fitted, len(bags)))
    return (time.process_time() - started) / epochs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--patients", type=int, default=330)
    parser.add_argument("--patches", type=int, default=600)
    parser.add_argument("--models", nargs="+", default=["amil"])
    parser.add_argument("--plain-epochs", type=int, default=3, help="0 leaves out the plain loop")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    torch.set_num_threads(1)
    settings = FitSettings(seed=0, device=args.device)

    with tempfile.TemporaryDirectory() as folder:
        patients, truth = simulate(Path(folder) / "features", args.patients, args.patches)
        test = np.arange(len(patients)) % 10 == 0
        outcomes = patients.time[test], patients.event[test]
        print(f"True risk: test C {c_index(*outcomes, truth[test]):.3f}. Times are CPU seconds.")
        seconds = {}
        for model in args.models:
            started = time.process_time()
            fitted = registry.spec(model).fit(patients.subset(~test), settings)
            seconds[model] = time.process_time() - started
            risk = fitted.risk(patients)
            print(
                f"{model}: {seconds[model]:.1f} s to train all members, {time.process_time() - started:.1f} s with "
                f"every patient's risk; test C {c_index(*outcomes, risk[test]):.3f}"
            )
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
        if args.plain_epochs:
            epoch, least = (
                plain_epoch_seconds(patients.subset(~test), args.plain_epochs),
                PRESETS["published"].min_epochs,
            )
            print(f"Plain loop: {epoch:.1f} s an epoch, so at least {epoch * least:.0f} s for {least} epochs")
            for model, taken in seconds.items():
                print(f"{model} is at least {epoch * least / taken:.1f} times as fast")


if __name__ == "__main__":
    main()
