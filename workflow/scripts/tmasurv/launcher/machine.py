"""The processors and the GPU at hand, and one run at a time in a study's folder."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

from tmasurv.errors import InputError


def available_cores() -> int:
    return len(os.sched_getaffinity(0))


def _has_gpu() -> bool:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not shutil.which("nvidia-smi"):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).stdout.startswith(b"GPU")


def settle_device(device: str) -> str:
    if device != "auto":
        return device
    # A cluster job parses the workflow again on its own node, and must pick the environment that was built.
    if "TMASURV_DEVICE" not in os.environ:
        os.environ["TMASURV_DEVICE"] = "cuda" if _has_gpu() else "cpu"
    return os.environ["TMASURV_DEVICE"]


def hold_folder() -> None:
    """Stands in for Snakemake's lock, which outlives a killed run. This one ends with the process."""
    handle = os.open(Path(".snakemake") / "running", os.O_CREAT | os.O_WRONLY)
    try:
        fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise InputError("Another run is at work in this folder. Wait for it to end, or stop it.") from None
