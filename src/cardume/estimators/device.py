"""Choosing between the processor and a GPU."""

from cardume.estimators.validation import check_choice
from cardume.extras import check_extra


def check_device(device: str) -> bool:
    """Say whether the work goes to a GPU. It never falls back to the processor."""
    if check_choice("device", device, ["cpu", "cuda"]) == "cpu":
        return False
    check_extra("gpu", "device='cuda'")
    return True
