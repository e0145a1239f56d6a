"""Times feature extraction, reading included, beside a plain loop over the same patches of one slide.

    python benchmarks/extraction.py STUDY SLIDE [--patches 600] [--device cuda] [--lazyslide]

STUDY is a folder in which `snakemake features` has run, and SLIDE one of its slides, scanned at the patch scale.
`--lazyslide` also times that package, which you must install.
"""

import argparse
import os
import time
from functools import partial
from itertools import accumulate, islice

import numpy as np
import openslide
import timm
import torch
from torchvision import transforms

from tmasurv.drs.descriptors import fastest_precision
from tmasurv.features.cpu import CpuRunner
from tmasurv.features.extract import make_runner, plan_rows
from tmasurv.slides.cores import read_cores
from tmasurv.tables import read_json

THREADS = len(os.sched_getaffinity(0))
COMPARED = 600  # patches whose features are held to float32 on the CPU


class Patches(torch.utils.data.Dataset):
    """A `read_region` for each patch, and torchvision's transforms: how CLAM and TRIDENT read."""

    def __init__(self, path, coords, entry):
        self.path, self.coords, self.size, self.slide = path, coords.tolist(), entry["size"], None
        self.transform = transforms.Compose([transforms.ToTensor(), transforms.Normalize(entry["mean"], entry["std"])])

    def __len__(self):
        return len(self.coords)

    def __getitem__(self, index):
        self.slide = self.slide or openslide.OpenSlide(self.path)
        return self.transform(self.slide.read_region(self.coords[index], 0, (self.size, self.size)).convert("RGB"))


@torch.inference_mode()
def plain_loop(network, patches, batch, device):
    gpu = device == "cuda"
    loader = torch.utils.data.DataLoader(patches, batch, num_workers=THREADS * gpu, pin_memory=gpu)
    with torch.autocast(device, enabled=gpu):
        return torch.cat([network(images.to(device))[0].mean((2, 3)).float().cpu() for images in loader]).numpy()


def lazyslide_loop(network, patches, batch, device):
    """Its settings at their best: no resize, and half precision wherever the device has it."""
    import lazyslide
    import wsidata

    slide = wsidata.open_wsi(patches.path, reader="openslide", attach_thumbnail=False)
    spec = wsidata.TileSpec.from_wsidata(slide, tile_px=patches.size)
    wsidata.io.add_tiles(slide, "tiles", np.array(patches.coords), spec, tissue_ids=0)
    half = fastest_precision(device)
    return lazyslide.tl.feature_extraction(
        slide,
        lambda images: network(images)[0].mean((2, 3)).float(),
        model_name="resnet50",
        transform=patches.transform,
        device=device,
        amp=half != torch.float32,
        autocast_dtype=half,
        batch_size=batch,
        num_workers=THREADS * (device == "cuda"),
        pbar=False,
        return_features=True,
    )


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def worst_centred_cosine(features, exact):
    a, b = features - exact.mean(axis=0), exact - exact.mean(axis=0)
    return np.min((a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study")
    parser.add_argument("slide")
    parser.add_argument("--patches", type=int, help=f"default {COMPARED} on a CPU, and all on a GPU")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--lazyslide", action="store_true")
    args = parser.parse_args()
    os.chdir(args.study)
    torch.set_num_threads(THREADS)

    entry, cores = read_json("results/weights/resnet50.json"), read_cores(f"results/tissue/{args.slide}.h5")
    most = args.patches or (COMPARED if args.device == "cpu" else np.inf)
    rows = plan_rows(cores, entry["size"], entry["mpp"], min_tissue=0.5)
    rows = [row for row, n in zip(rows, accumulate(len(row.cells) for row in rows), strict=True) if n <= most]
    coords = np.concatenate([row.grid.coords(row.cells) for row in rows])
    network = timm.create_model(entry["model"], pretrained=True, features_only=True, out_indices=(3,))
    sizes = (1, 2, 4, 8) if args.device == "cpu" else (128, 256, 512)
    trial = Patches(cores[0].path, coords[: 4 * sizes[-1]], entry)
    print(f"{len(coords)} patches, {THREADS} threads")
    peers = {}
    for name, peer in ({"plain loop": plain_loop} | ({"LazySlide": lazyslide_loop} if args.lazyslide else {})).items():
        loop = partial(peer, network.eval().to(args.device), device=args.device)
        loop(trial, sizes[-1])
        batch = min(sizes, key=lambda size, loop=loop: timed(partial(loop, trial, size))[1])
        _, peers[name] = timed(partial(loop, Patches(cores[0].path, coords, entry), batch))
        print(f"{name}, batch {batch}: {len(coords) / peers[name]:.1f} patches/s")

    # The reference sees our pixels, in which a neighbour's are blanked, so that only the arithmetic differs.
    pixels = list(islice((trial.transform(patch) for row in rows for patch in row.read()), COMPARED))
    exact = plain_loop(network.cpu(), pixels, 4, "cpu")
    stored = "results/weights/resnet50." + ("xml" if args.device == "cpu" else "safetensors")
    runners = [make_runner(entry, stored, args.device, THREADS)]
    if runners[0].precision == "bfloat16":
        runners.append(CpuRunner(stored, THREADS, bfloat16=False))
    for runner in runners:
        list(runner.encode([rows[0].read]))
        features, seconds = timed(lambda runner=runner: np.concatenate(list(runner.encode([r.read for r in rows]))))
        ratios = ", ".join(f"{taken / seconds:.2f}x {name}" for name, taken in peers.items())
        print(
            f"tmasurv, {runner.precision}: {len(coords) / seconds:.1f} patches/s, {ratios}; "
            f"worst centred cosine {worst_centred_cosine(features[:COMPARED], exact):.5f}"
        )


if __name__ == "__main__":
    main()
