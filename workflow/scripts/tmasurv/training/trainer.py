"""The one trainer of all networks: a network for each inner fold, stopped by the patients that it has not seen."""

from collections.abc import Callable
from copy import deepcopy
from math import ceil

import numpy as np
import torch
from torch import Tensor

from tmasurv.errors import InputError
from tmasurv.inputs.splits import INNER_FOLDS
from tmasurv.settings import FitSettings
from tmasurv.training.examples import Examples
from tmasurv.training.folds import inner_folds
from tmasurv.training.interface import Patients
from tmasurv.training.loss import cox_loss
from tmasurv.training.networks import Network, initialise
from tmasurv.training.recipes import PRESETS, Recipe
from tmasurv.training.start import start_at_ridge

HELD_OUT_PATCHES = 64  # for each patient, when epochs are compared on a sample
REFERENCE_PATIENTS = 80  # enough to find the averaged network's offset


def as_tensors(network: Network, rows: np.ndarray, sizes: np.ndarray) -> tuple[Tensor, Tensor]:
    """Bags, given one after the other with their sizes, on the network's device."""
    device = network.mean.device
    return torch.as_tensor(rows).to(device).float(), torch.as_tensor(sizes, device=device)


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
        groups = [
            {
                "params": [weight],
                "lr": recipe.attention_rate if name.startswith("attention_z") else recipe.learning_rate,
            }
            for name, weight in network.named_parameters()
        ]
        self.optimiser = torch.optim.Adam(groups, weight_decay=recipe.weight_decay, fused=True)

    def _batches(self, bags: np.ndarray) -> list[np.ndarray]:
        """Of even size: a last batch of one would teach nothing."""
        return np.array_split(bags, ceil(len(bags) / self.recipe.batch))

    def _risks(self, bags: np.ndarray, most: int | None, rng: np.random.Generator) -> Tensor:
        return self.network(*as_tensors(self.network, *self.examples.sample(bags, most, rng)))

    def train_epoch(self) -> None:
        shuffled = self.rng.permutation(self.fitted_bags)
        if self.recipe.patches:
            shuffled = shuffled[np.sort(np.unique(self.examples.owner[shuffled], return_index=True)[1])]
        for bags in self._batches(shuffled):
            owner = self.examples.owner[bags]
            if self.event[owner].any():
                self.optimiser.zero_grad()
                cox_loss(
                    self._risks(bags, self.recipe.patches, self.rng), self.time[owner], self.event[owner]
                ).backward()
                self._add_l1_gradient()
                self.optimiser.step()

    @torch.no_grad()
    def _add_l1_gradient(self) -> None:
        """Of the L1 term of equation 4, which is quicker to add than to differentiate."""
        for weight in self.network.parameters():
            assert weight.grad is not None
            weight.grad.add_(weight.sign(), alpha=self.recipe.l1)

    @torch.no_grad()
    def held_out_loss(self) -> float:
        rng = np.random.default_rng(self.seed)  # the same patches in every epoch, so that epochs can be compared
        bags_each = len(self.held_out_bags) // int(self.held_out.sum())
        most = self.recipe.patches and max(HELD_OUT_PATCHES // bags_each, HELD_OUT_PATCHES // 4)
        risks = [self._risks(bags, most, rng) for bags in self._batches(self.held_out_bags)]
        risk = self.examples.per_patient(torch.cat(risks).cpu().numpy(), self.held_out_bags)
        return float(cox_loss(torch.from_numpy(risk), self.time.cpu()[self.held_out], self.event.cpu()[self.held_out]))


@torch.no_grad()
def predict(network: Network, examples: Examples, bags: np.ndarray | None = None) -> np.ndarray:
    """Each patient's risk from all of their patches: the mean over their bags."""
    bags = np.arange(len(examples.spans)) if bags is None else bags
    risks = [
        float(network(*as_tensors(network, examples.read(slice(start, stop)), np.array([stop - start]))))
        for start, stop in examples.spans[bags]
    ]
    return examples.per_patient(np.array(risks), bags)


def start_members(
    make: Callable[[int], Network],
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
    first = make(examples.features.shape[1]).to(device)
    initialise(first, rng)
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
    make: Callable[[int], Network],
    examples: Examples,
    train: Patients,
    settings: FitSettings,
) -> tuple[Network, np.ndarray]:
    """The trained network, and the training patients' inner out-of-fold risks on its scale."""
    torch.set_num_threads(1)  # sums are split by thread, so more would change the numbers
    recipe = PRESETS[settings.preset]
    members = start_members(make, examples, train, recipe, settings.seed, settings.device)
    groups = [members] if recipe.ensemble else [[member] for member in members]
    for group in groups:
        train_together(group, recipe)
    network = _average([member.network for member in groups[0]])

    # Every network has an arbitrary offset. All are set so that the average patient has no risk.
    inner_risk = np.empty(len(train))
    for member in members:
        risk = predict(member.network, examples, member.held_out_bags)
        inner_risk[member.held_out] = risk - risk.mean()
    reference = np.arange(0, len(train), ceil(len(train) / REFERENCE_PATIENTS))
    risk = predict(network, examples, np.flatnonzero(np.isin(examples.owner, reference)))
    network.offset += float(np.mean(risk - inner_risk[reference]))
    return network, inner_risk
