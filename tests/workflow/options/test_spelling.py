import re
from pathlib import Path

import pytest

import cardume
from cardume.cli import main
from cardume.workflow.options.spelling import for_caller, quoted, with_flags


@pytest.mark.parametrize(
    "typed, python",
    [
        ("Use --method paper-ga, or -k 4.", "Use method='paper-ga', or k=4."),
        ("--min-size does not apply.", "`min_size` does not apply."),
        ("--neighbors has no say", "`neighbors` has no say"),
        ("Pass --header if so, or --no-totals.", "Pass header=True if so, or totals=False."),
        ("--columns 'x,y' --geography 0.5.", "columns='x,y' geography=0.5."),
        ("As in --encoding cp1252, --on a=b.", "As in encoding='cp1252', on='a=b'."),
        ("--tiers 8,3 asks", "tiers='8,3' asks"),
        ("The fit's --seed and the rows' --id", "The fit's `seed` and the rows' `id`"),
    ],
)
def test_flags_become_keywords(typed, python):
    assert for_caller(typed) == python
    assert for_caller(python) == python


def test_users_text_is_left_alone():
    text = f"Column 'a --id b' and {quoted(chr(39) + ' -k ')}, top-k, a--size, --other, -kg."
    assert for_caller(text) == text
    paths = "effort.ckpt, balance/a and /tmp/min_size are no checkpoints."
    assert with_flags(paths) == paths


def test_every_flag_in_a_message_has_a_keyword():
    root = Path(cardume.__file__).parent
    files = [path for folder in ("api", "workflow", "io") for path in (root / folder).rglob("*.py")]
    flags = {
        each
        for path in files
        for each in re.findall(r"--[a-z]+(?:-[a-z]+)*\b(?!-)", path.read_text("utf-8"))
    }
    assert {each for each in flags if for_caller(each) == each} == {"--help"}


def test_a_command_speaks_of_flags_and_a_function_of_keywords(tmp_path, capsys):
    (path := tmp_path / "in.csv").write_text("x\n1\n2\n9\n")
    assert (
        main(["fit", str(path), "-k", "2", "--min-size=3", "--max-size=2", f"-o={tmp_path}"]) == 1
    )
    assert "--min-size (3) is above --max-size (2)" in capsys.readouterr().err
    with pytest.raises(ValueError, match=r"`min_size` \(3\) is above `max_size` \(2\)"):
        cardume.fit(path, 2, min_size=3, max_size=2)
