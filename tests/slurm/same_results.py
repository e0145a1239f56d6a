"""Run by `make slurm`, since it needs a SLURM."""

from runner import ROOT, read_config, snakemake, write_config


def test_a_cluster_gives_the_results_of_a_local_run(tmp_path, conda):
    config = read_config(ROOT) | {"models": ["amil", "cph"], "folds": 2, "demo": {"slides": ["a"], "core_um": 110}}
    # A one-node SLURM has no accounting database to ask.
    cluster = ["--profile", ROOT / "profiles/slurm", "--slurm-status-command", "squeue"]
    cluster += ["--slurm-init-seconds-before-status-checks", 5]
    for name, flags in {"cluster": cluster, "local": []}.items():
        (tmp_path / name).mkdir()
        write_config(tmp_path / name, config)
        assert ("submitted with SLURM jobid" in snakemake(tmp_path / name, *conda, *flags)) == bool(flags)
    for table in ("predictions", "summary"):
        here, there = (tmp_path / name / f"results/survival/os/{table}.csv" for name in ("local", "cluster"))
        assert here.read_text() == there.read_text()
