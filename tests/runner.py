"""Running Snakemake as a user does."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
# So that a machine with a GPU tests the same paths.
ENVIRONMENT = os.environ | {"TMASURV_DEVICE": "cpu"}


def command(*arguments, root=ROOT):
    return [sys.executable, "-m", "snakemake", "-s", str(root / "Snakefile"), "--cores", "8", *map(str, arguments)]


def snakemake(folder, *arguments, root=ROOT, fails=False):
    """All that the run printed."""
    done = subprocess.run(
        command(*arguments, root=root),
        cwd=folder,
        env=ENVIRONMENT,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert bool(done.returncode) == fails, done.stdout[-6000:]
    return done.stdout


def planned(folder, *arguments, root=ROOT):
    """How many jobs of each rule a dry run lists."""
    jobs = Counter(re.findall(r"^(?:local)?rule (\w+):", snakemake(folder, "--dry-run", *arguments, root=root), re.M))
    del jobs["all"]
    return jobs


def read_config(folder):
    return yaml.safe_load((folder / "config.yaml").read_text())


def write_config(folder, config):
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def encoded(shown):
    """How many cores a run says that it encoded, and how many it says there are."""
    counts = re.findall(r"encoded (\d+) of (\d+) cores", shown)
    return sum(int(new) for new, _ in counts), sum(int(total) for _, total in counts)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
