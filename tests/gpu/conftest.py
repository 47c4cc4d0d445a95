"""These tests run on a GPU if there is one, and otherwise in Triton's interpreter."""

import os
from importlib.util import find_spec

import pytest

if not (find_spec("torch") and find_spec("triton")):
    collect_ignore_glob = ["test_*.py"]
else:
    import torch

    if not torch.cuda.is_available():
        os.environ["TRITON_INTERPRET"] = "1"


@pytest.fixture
def card():
    """For tests that need a real one."""
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")


@pytest.fixture
def on_card():
    return lambda array: torch.tensor(array, device="cuda" if torch.cuda.is_available() else "cpu")


@pytest.fixture(params=["array", "tensor", "parts", "streamed"])
def store(request, monkeypatch, on_card):
    from cardume.blocks.gpu import parts

    if request.param in ("parts", "streamed"):
        monkeypatch.setattr(parts, "_MOST_PART_ROWS", 256)
    if request.param == "streamed":
        monkeypatch.setattr(parts, "free_bytes", lambda _: 0)
    return on_card if request.param in ("tensor", "parts") else lambda array: array
