"""Encoding on a CPU, through OpenVINO: faster than torch there, and an extraction job need not import torch."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tmasurv.features import winograd
from tmasurv.slides.pool import in_order

# OpenVINO sends usage data if it can import this package. A pathology lab's pipeline must send nothing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402
from openvino import opset13 as ops  # noqa: E402
from openvino.utils import replace_node  # noqa: E402


def export_graph(encoder: Any, size: int, path: str | Path) -> None:
    """Write a torch module as `path` (.xml) and the .bin beside it."""
    patch = np.zeros((1, size, size, 3), np.uint8)
    with warnings.catch_warnings(action="ignore"):  # that the trace holds for this size alone, which is all we need
        graph = openvino.convert_model(encoder.eval(), example_input=patch, input=[(patch.shape, np.uint8)])
    openvino.save_model(graph, path, compress_to_fp16=False)


def _suits_winograd(node: Any) -> bool:
    if node.get_type_name() != "Convolution" or node.input_value(1).get_node().get_type_name() != "Constant":
        return False
    ones = all(node.get_attributes()[key] == [1, 1] for key in ("strides", "dilations", "pads_begin", "pads_end"))
    _, channels, height, width = node.input(0).get_shape()
    # With few channels or few tiles, the transforms cost more than they save.
    large = channels >= 32 and height >= 12 and height % 4 == width % 4 == 0
    return ones and large and list(node.input(1).get_shape())[2:] == [3, 3]


def _as_winograd(node: Any) -> Any:
    """OpenVINO has no Winograd convolution of its own."""
    _, channels, height, width = node.input(0).get_shape()
    padded = ops.pad(node.input_value(0), [0, 0, 1, 1], [0, 0, 1, 1], "constant")
    pixels = ops.reshape(ops.transpose(padded, [0, 2, 3, 1]), [-1, channels], False)
    places = np.arange((height + 2) * (width + 2)).reshape(height + 2, -1)
    tiles = ops.gather(pixels, sliding_window_view(places, (6, 6))[::4, ::4].transpose(2, 3, 0, 1).ravel(), 0)

    def multiply(a: Any, b: Any, shape: list[int]) -> Any:
        return ops.reshape(ops.matmul(a, b, False, False), shape, False)

    spectra = multiply(winograd.INPUT, ops.reshape(tiles, [36, -1], False), [36, -1, channels])
    products = multiply(spectra, winograd.kernel_spectra(node.input_value(1).get_node().get_data()), [36, -1])
    blocks = multiply(winograd.OUTPUT, products, [4, 4, height // 4, width // 4, -1])
    image = ops.reshape(ops.transpose(blocks, [2, 0, 3, 1, 4]), [1, height, width, -1], False)
    return ops.transpose(image, [0, 3, 1, 2])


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
        model = core.read_model(graph)
        if not native:
            for node in list(filter(_suits_winograd, model.get_ordered_ops())):
                replace_node(node, _as_winograd(node))
        self._model = core.compile_model(model, "CPU", options)
        self._local = threading.local()
        # OpenVINO's bindings set themselves up in the first call, and deadlock if two threads make it at once.
        self._encode(lambda: np.zeros(self._model.input().shape, np.uint8))

    def _encode(self, read: Callable[[], np.ndarray]) -> np.ndarray:
        if not hasattr(self._local, "request"):
            self._local.request = self._model.create_infer_request()
        return np.concatenate([self._local.request.infer(patch[None])[0] for patch in read()])

    def encode(self, rows: Sequence[Callable[[], np.ndarray]]) -> Iterator[np.ndarray]:
        return in_order(self._encode, rows, self.threads)
