# Each target sets up what it lacks, under .tools/. Needs Python 3.11 or later.
CORES ?= 8
PYTHON ?= python3
TOOLS := $(CURDIR)/.tools
MAMBA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
CREATE := "$(MAMBA)" create --yes --quiet --override-channels --channel conda-forge

ifdef MAMBA
export PATH := $(TOOLS)/conda/condabin:$(TOOLS)/conda/bin:$(PATH)
RUNNER := .tools/launcher
RUN_FLAGS := --use-conda
CONDA := .tools/conda/ready
else
# With only Python, one environment holds the launcher and all stages.
RUNNER := .tools/dev
endif

.PHONY: run test lint docs slurm

run: $(RUNNER)/ready $(CONDA)
	$(RUNNER)/bin/snakemake --cores $(CORES) $(RUN_FLAGS) $(ARGS)

test: .tools/dev/ready $(CONDA)
	.tools/dev/bin/python -m pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: .tools/dev/ready
	.tools/dev/bin/ruff check .
	.tools/dev/bin/ruff format --check .
	.tools/dev/bin/mypy
	.tools/dev/bin/snakefmt --check Snakefile rules
	.tools/dev/bin/snakemake --lint

docs: .tools/dev/ready
	PYTHONPATH=workflow/scripts .tools/dev/bin/python docs/write_config_page.py

slurm: .tools/dev/ready $(CONDA)
	tests/slurm/start.sh
	.tools/dev/bin/python -m pytest tests/slurm/same_results.py

# --use-conda needs conda itself; mamba and micromamba will not do.
.tools/conda/ready:
	rm -rf .tools/conda
	$(CREATE) --prefix "$(TOOLS)/conda" python=3.12 conda=26.7
	printf 'channels: [conda-forge]\nchannel_priority: strict\n' > .tools/conda/.condarc
	touch $@

.tools/launcher/ready: pyproject.toml
	$(PYTHON) -m venv --clear .tools/launcher
	.tools/launcher/bin/pip install --quiet .
	touch $@

.tools/dev/ready: pyproject.toml envs/pixels.yaml envs/survival.yaml
	rm -rf .tools/dev
ifdef MAMBA
	$(CREATE) --prefix "$(TOOLS)/dev" $$(sed -n 's/^  - \(.*=.*\)/\1/p' envs/pixels.yaml envs/survival.yaml | sort -u) pip
else
	$(PYTHON) -m venv .tools/dev
endif
	.tools/dev/bin/python -m pip install --quiet ".[stages,slurm,dev]"
	touch $@
