"""Times the descriptors of `drs`, reading and foreground included, beside one float32 pass over each whole image.

    python benchmarks/descriptors.py STUDY SLIDE [--cores 4]

STUDY is a folder in which `drs` has run, and SLIDE one of its slides.
"""

import argparse
import os
import time

import numpy as np
import torch

from tmasurv.drs.descriptors import STRIDE, Describer, describe_cores
from tmasurv.features.network import Normalise, load_backbone
from tmasurv.slides.cores import read_cores
from tmasurv.slides.patches import lay_grid, read_row
from tmasurv.tables import read_json

THREADS = len(os.sched_getaffinity(0))
MPP = 0.22


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study")
    parser.add_argument("slide")
    parser.add_argument("--cores", type=int, default=4)
    args = parser.parse_args()
    os.chdir(args.study)
    entry, weights = read_json("results/weights/vgg16.json"), "results/weights/vgg16.safetensors"
    cores = read_cores(f"results/tissue/{args.slide}.h5")[: args.cores]
    grids = [lay_grid(core, 2 * STRIDE, MPP) for core in cores]
    images = [np.vstack([read_row(c, g, row) for row in range(g.rows)]) for c, g in zip(cores, grids, strict=True)]
    megapixels = sum(image.size for image in images) / 3e6

    torch.set_num_threads(THREADS)
    network, normalise = load_backbone(entry, weights), Normalise(entry)
    start = time.perf_counter()
    exact = [network(normalise(torch.from_numpy(image)[None]).contiguous())[0] for image in images]
    plain = time.perf_counter() - start

    describer = Describer(entry, load_backbone(entry, weights), "cpu")
    start = time.perf_counter()
    list(describe_cores(cores, describer, MPP, 0, THREADS, args.slide))
    ours = time.perf_counter() - start

    reference = exact[0][0].permute(1, 2, 0).numpy()
    error = np.linalg.norm(describer(images[0]) - reference) / np.linalg.norm(reference)
    print(f"{megapixels:.1f} Mpx, {THREADS} threads\nplain float32 pass: {megapixels / plain:.2f} Mpx/s")
    print(f"tmasurv, {describer.dtype}: {megapixels / ours:.2f} Mpx/s, {plain / ours:.2f}x; relative error {error:.1e}")


if __name__ == "__main__":
    main()
