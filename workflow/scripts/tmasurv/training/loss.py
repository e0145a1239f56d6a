"""The Cox loss of the networks."""

import torch
from torch import Tensor


def cox_loss(risk: Tensor, time: Tensor, event: Tensor) -> Tensor:
    """Minus the log partial likelihood per event. Tied patients are in each other's risk sets (Breslow)."""
    assert risk.ndim == 1 and risk.shape == time.shape == event.shape, "one risk, time and event for each patient"
    if not torch.isfinite(risk).all():
        raise FloatingPointError("Training gave a risk that is not a finite number.")
    event = event.bool()
    at_risk = time[None, :] >= time[event, None]
    totals = torch.where(at_risk, risk[None, :], -torch.inf).logsumexp(dim=1)
    return (totals - risk[event]).sum() / event.sum().clamp(min=1)
