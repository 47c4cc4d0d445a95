import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.mark.parametrize(
    ("page", "examples"),
    [
        ("README.md", 1),
        ("docs/choosing-k.md", 1),
        ("docs/regions.md", 2),
        ("docs/estimators.md", 5),
    ],
)
def test_the_python_examples_run(page, examples):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert len(blocks) == examples and names["model"].inertia_ > 0
