import shutil

import pytest

from runner import ROOT, read_config, snakemake, write_config


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a process, for its fixtures. So do all that use conda, which builds one thing at a time."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("conda" if "conda" in item.fixturenames else item.path.stem))


@pytest.fixture(scope="session")
def conda():
    """Without conda, the stages run in the tests' own environment."""
    return ["--use-conda", "--conda-prefix", ROOT / ".tools" / "envs"] if shutil.which("conda") else []


@pytest.fixture(scope="session")
def demo(tmp_path_factory, conda):
    """The demo's cohort, run to the end with fewer models and folds."""
    folder = tmp_path_factory.mktemp("demo")
    write_config(folder, read_config(ROOT) | {"models": ["amil", "cph", "combined"], "folds": 3})
    snakemake(folder, *conda)
    return folder
