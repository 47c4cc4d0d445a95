import copy
import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import cardume

SAVED = Path(__file__).parent / "saved"


def new_rows(name):
    expected = pl.read_csv(SAVED / f"{name}.csv", schema_overrides={"id": pl.String})
    return expected[:, : expected.get_column_index("cluster")], expected


@pytest.mark.parametrize("name", ["format-1-tiers", "format-1-geography", "format-1-geosom"])
def test_every_version_opens_these_models_and_places_rows_alike(name):
    """Never write these files again: they stand for the ones that users have kept."""
    rows, expected = new_rows(name)
    table = cardume.load(SAVED / f"{name}.json").assign(rows).table
    expected = expected.with_columns(pl.col(pl.String).str.strip_prefix("'"))
    assert_frame_equal(table.select(expected.columns), expected, check_dtypes=False)


def test_a_saved_model_reads_back_to_the_same_file_and_holds_no_ids(customers, tmp_path):
    table = customers()
    cardume.fit(table, tiers="3,2", categories="plan", names="é,b,c").save(tmp_path)
    text = (tmp_path / "model.json").read_text("utf-8")
    assert cardume.load(tmp_path).save(tmp_path / "copy").read_text("utf-8") == text
    assert json.loads(text)["format"] == 1 and '"name": "é"' in text
    assert not any(f'"{each}"' in text for each in table["id"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "damaged"),
        ("[]", "damaged"),
        ("[" * 100_000, "damaged"),
        ('{"format": 1', "damaged"),
        ('{"format": 1}', "lacks 'rule'"),
        ('{"format": true}', "damaged"),
        ('{"format": 2, "other": []}', "format 2, from a newer"),
    ],
    ids=range(7),
)
def test_a_damaged_or_newer_file_is_named(tmp_path, text, message):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        cardume.load(tmp_path)


def entries(value, path=()):
    """The path of each entry, with the first two of a list standing for the rest."""
    keys = value if isinstance(value, dict) else range(2) if isinstance(value, list) else ()
    for key in list(keys)[: len(value) if keys else 0]:
        yield (*path, key)
        yield from entries(value[key], (*path, key))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["format-1-tiers", "format-1-geography", "format-1-geosom"])
def test_any_edit_either_works_or_gets_a_plain_error(name, tmp_path):
    original, rows = json.loads((SAVED / f"{name}.json").read_bytes()), new_rows(name)[0]
    nonsense, refused = [None, "x", -1, [], {}, float("nan"), [[1]], 1e308, 10**400], 0
    for turn, (*path, last) in enumerate(list(entries(original))):
        for wrong in nonsense[turn % 3 :: 3]:
            content = holder = copy.deepcopy(original)
            for key in path:
                holder = holder[key]
            holder[last] = wrong
            (tmp_path / "model.json").write_text(json.dumps(content))
            try:
                assert str(cardume.load(tmp_path).assign(rows))
            except ValueError as error:
                assert str(error).endswith("."), (path, last, wrong)
                refused += 1
    assert refused > 2 * turn
