import shutil
from pathlib import Path

import pytest
from hypothesis import settings


@pytest.fixture(scope="session")
def shared_data():
    """The folder of reference data sets, which is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data in ../shared/data is absent")
    return folder


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium, driven by Playwright."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def scheduler():
    """The address of a Dask scheduler on loopback, with two worker processes."""
    from distributed import LocalCluster

    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster:
        yield cluster.scheduler_address


settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
