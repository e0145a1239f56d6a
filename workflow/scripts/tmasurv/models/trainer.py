"""The one trainer of all networks: a network for each inner fold, stopped by the patients that it has not seen."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch.optim.adam import adam

from tmasurv.errors import InputError
from tmasurv.models.examples import Examples
from tmasurv.models.folds import INNER_FOLDS, inner_folds
from tmasurv.models.interface import Patients
from tmasurv.models.loss import cox_loss
from tmasurv.models.networks import Network
from tmasurv.models.recipes import PRESETS, Recipe
from tmasurv.models.start import start_at_ridge

HELD_OUT_PATCHES = 64  # for each patient, when epochs are compared on a sample
REFERENCE_PATIENTS = 80  # enough to find the averaged network's offset


class Member:
    """A network, its optimiser, and the patients held out from it."""

    def __init__(
        self, network: Network, examples: Examples, train: Patients, held_out: np.ndarray, recipe: Recipe, seed: int
    ) -> None:
        self.network, self.examples, self.held_out, self.recipe, self.seed = network, examples, held_out, recipe, seed
        device = network.mean.device
        self.time, self.event = (torch.tensor(values, device=device) for values in (train.time, train.event))
        self.fitted_bags = np.flatnonzero(~held_out[examples.owner])
        self.held_out_bags = np.flatnonzero(held_out[examples.owner])
        self.rng = np.random.default_rng([seed, self.held_out_bags[0]])
        self.moments = {
            name: (torch.zeros_like(weight), torch.zeros_like(weight), torch.zeros((), device=device))
            for name, weight in network.named_parameters()
        }

    def _batches(self, bags: np.ndarray) -> list[np.ndarray]:
        """Of even size: a last batch of one would teach nothing."""
        return np.array_split(bags, -(-len(bags) // self.recipe.batch))

    def train_epoch(self) -> None:
        shuffled = self.rng.permutation(self.fitted_bags)
        if self.recipe.patches:
            shuffled = shuffled[np.sort(np.unique(self.examples.owner[shuffled], return_index=True)[1])]
        for bags in self._batches(shuffled):
            owner = self.examples.owner[bags]
            if self.event[owner].any():
                risk = self.network(*self.examples.sample(bags, self.recipe.patches, self.rng))
                cox_loss(risk, self.time[owner], self.event[owner]).backward()
                self._step()

    @torch.no_grad()
    def _step(self) -> None:
        for name, weight in self.network.named_parameters():
            assert weight.grad is not None
            weight.grad.add_(weight.sign(), alpha=self.recipe.l1)  # the L1 term of equation 4
            first, second, count = self.moments[name]
            # Adam as a function, because its class imports the compiler: seconds, in each of many short jobs.
            adam(
                [weight],
                [weight.grad],
                [first],
                [second],
                [],
                [count],
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self.recipe.attention_rate if name.startswith("attention_z") else self.recipe.learning_rate,
                weight_decay=self.recipe.weight_decay,
                eps=1e-8,
                maximize=False,
            )
            weight.grad = None

    @torch.no_grad()
    def held_out_loss(self) -> float:
        rng = np.random.default_rng(self.seed)  # the same patches in every epoch, so that epochs can be compared
        bags_each = len(self.held_out_bags) // int(self.held_out.sum())
        most = self.recipe.patches and max(HELD_OUT_PATCHES // bags_each, HELD_OUT_PATCHES // 4)
        risks = [self.network(*self.examples.sample(bags, most, rng)) for bags in self._batches(self.held_out_bags)]
        risk = self.examples.per_patient(torch.cat(risks).cpu().numpy(), self.held_out_bags)
        return float(cox_loss(torch.from_numpy(risk), self.time.cpu()[self.held_out], self.event.cpu()[self.held_out]))


@torch.no_grad()
def predict(network: Network, examples: Examples, bags: np.ndarray | None = None) -> np.ndarray:
    """Each patient's risk from all of their patches: the mean over their bags."""
    bags = np.arange(len(examples.spans)) if bags is None else bags
    risks = [float(network(examples.read(slice(a, b)), np.array([b - a]))) for a, b in examples.spans[bags]]
    return examples.per_patient(np.array(risks), bags)


def start_members(
    make: Callable[[int, np.random.Generator], Network],
    examples: Examples,
    train: Patients,
    recipe: Recipe,
    seed: int,
    device: str,
) -> list[Member]:
    """All from the same random weights, so that their trained weights can be averaged."""
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("`device` is cuda, but this job has no GPU. Run it where there is one, or set `device: cpu`.")
    folds = inner_folds(train.time, train.event, seed)
    rng = np.random.default_rng(seed)
    first = make(examples.features.shape[1], rng).to(device)
    networks = [deepcopy(first) for _ in range(INNER_FOLDS)]
    if recipe.ridge_start:
        start_at_ridge(networks, examples, train, folds, rng)
    return [Member(network, examples, train, folds == fold, recipe, seed) for fold, network in enumerate(networks)]


def train_together(members: list[Member], recipe: Recipe) -> int:
    """Leave the members as they were in the epoch with the least held-out loss, and return it. It may be 0."""
    least, best_epoch, best = np.inf, 0, []
    for epoch in range(recipe.max_epochs + 1):
        if epoch:
            for member in members:
                member.train_epoch()
        loss = sum(member.held_out_loss() for member in members) / len(members)
        if loss < least - recipe.min_gain:
            least, best_epoch, best = loss, epoch, [deepcopy(member.network.state_dict()) for member in members]
        if epoch >= max(best_epoch + recipe.patience, recipe.min_epochs):
            break
    for member, state in zip(members, best, strict=True):
        member.network.load_state_dict(state)
    return best_epoch


def _average(networks: list[Network]) -> Network:
    average, states = deepcopy(networks[0]), [network.state_dict() for network in networks]
    average.load_state_dict({name: torch.stack([state[name] for state in states]).mean(dim=0) for name in states[0]})
    return average


def fit_network(
    make: Callable[[int, np.random.Generator], Network],
    examples: Examples,
    train: Patients,
    settings: Mapping[str, Any],
) -> tuple[Network, np.ndarray]:
    """The trained network, and the training patients' inner out-of-fold risks on its scale."""
    torch.set_num_threads(1)  # sums are split by thread, so more would change the numbers
    recipe = PRESETS[settings["training"]["preset"]]
    members = start_members(make, examples, train, recipe, settings["seed"], settings["device"])
    groups = [members] if recipe.ensemble else [[member] for member in members]
    for group in groups:
        train_together(group, recipe)
    network = _average([member.network for member in groups[0]])

    # Every network has an arbitrary offset. All are set so that the average patient has no risk.
    inner_risk = np.empty(len(train))
    for member in members:
        risk = predict(member.network, examples, member.held_out_bags)
        inner_risk[member.held_out] = risk - risk.mean()
    reference = np.arange(0, len(train), -(-len(train) // REFERENCE_PATIENTS))
    risk = predict(network, examples, np.flatnonzero(np.isin(examples.owner, reference)))
    network.offset += float(np.mean(risk - inner_risk[reference]))
    return network, inner_risk
