"""Runs a command and lists each stage's time and peak memory, by watching its jobs.

python benchmarks/stages.py snakemake --cores 8 --use-conda
"""

import re
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

INTERVAL = 0.25  # seconds; a job's last moments are missed


def look(job: psutil.Process) -> dict | None:
    """Snakemake runs a copy of the rule's script, whose name ends in the script's."""
    arguments = job.cmdline()
    script = re.search(r"scripts/tmp\w+\.(\w+)\.py$", arguments[1]) if len(arguments) == 2 else None
    if not script:
        return None
    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{job.pid}/status").read_text())
    return peak and {"script": script[1], "cpu_s": sum(job.cpu_times()[:2]), "peak_mb": int(peak[1]) / 1024}


def main() -> None:
    started, run = time.time(), psutil.Popen(sys.argv[1:])
    jobs: dict[int, dict] = defaultdict(dict)
    while run.poll() is None:
        with suppress(psutil.Error, OSError):
            for job in run.children(recursive=True):
                if seen := look(job):
                    jobs[job.pid] |= seen | {"seconds": time.time() - jobs[job.pid].setdefault("start", time.time())}
        time.sleep(INTERVAL)
    if jobs:
        table = pd.DataFrame(jobs.values()).groupby("script", sort=False)
        table = table.agg(
            jobs=("seconds", "size"), seconds=("seconds", "sum"), cpu_s=("cpu_s", "sum"), peak_mb=("peak_mb", "max")
        )
        print(table.round().astype(int).to_string())
    print(f"In all: {time.time() - started:.0f} s")
    sys.exit(run.returncode)


if __name__ == "__main__":
    main()
