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


settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
