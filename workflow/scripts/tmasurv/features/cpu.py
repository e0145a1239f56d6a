"""Encoding on a CPU, through OpenVINO: faster than torch there, and an extraction job need not import torch."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tmasurv.slides.pool import in_order

# OpenVINO sends usage data if it can import this package. A pathology lab's pipeline must send nothing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402


def export_graph(encoder: Any, size: int, path: str | Path) -> None:
    """Write a torch module as `path` (.xml) and the .bin beside it."""
    patch = np.zeros((1, size, size, 3), np.uint8)
    with warnings.catch_warnings(action="ignore"):  # that the trace holds for this size alone, which is all we need
        graph = openvino.convert_model(encoder.eval(), example_input=patch, input=[(patch.shape, np.uint8)])
    openvino.save_model(graph, path, compress_to_fp16=False)


class CpuRunner:
    """Each thread reads a row and encodes it a patch at a time, so no number depends on the thread count."""

    def __init__(self, graph: str | Path, threads: int, bfloat16: bool = True) -> None:
        core = openvino.Core()
        native = bfloat16 and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        self.precision, self.threads = "bfloat16" if native else "float32", threads
        options = {
            "INFERENCE_PRECISION_HINT": "bf16" if native else "f32",
            "NUM_STREAMS": threads,
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,  # two jobs would pin themselves to the same processors
        }
        self._model = core.compile_model(str(graph), "CPU", options)
        self._local = threading.local()

    def _encode(self, read: Callable[[], np.ndarray]) -> np.ndarray:
        if not hasattr(self._local, "request"):
            self._local.request = self._model.create_infer_request()
        return np.concatenate([self._local.request.infer(patch[None])[0] for patch in read()])

    def encode(self, rows: Sequence[Callable[[], np.ndarray]]) -> Iterator[np.ndarray]:
        return in_order(self._encode, rows, self.threads)
