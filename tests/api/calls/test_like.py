import json

import numpy as np
import polars as pl
import pytest

import cardume

COLUMNS = {"columns": "age,spend", "method": "kmeans"}


def named_by_group(result):
    """Name each cluster after its true group."""
    return result.named(
        dict(result.table.group_by("cluster").agg(pl.col("group").mode().first()).rows())
    )


@pytest.mark.parametrize("options", [{}, {"scale": "range"}, {"log": "spend"}, {"balance": 0.5}])
def test_a_refit_on_other_rows_keeps_numbers_names_and_colors(customers, options):
    old = named_by_group(cardume.fit(customers(), 4, **COLUMNS))
    for seed in range(1, 5):
        new = cardume.fit(customers(300, seed), like=old, seed=seed, **COLUMNS, **options)
        assert (new.table["cluster_name"] == new.table["group"]).mean() > 0.99
        assert (new.model.names, new.model.colors) == (old.model.names, old.model.colors)
        assert new.match.agreement > 0.99 and (new.match.new, new.match.gone) == ([], [])
        assert new.profiles["size"].to_list() == np.bincount(new.labels)[1:].tolist()


def test_a_group_that_is_gone_leaves_a_gap_and_a_new_one_takes_no_old_number(customers, tmp_path):
    old = named_by_group(cardume.fit(customers(), 4, **COLUMNS))
    fewer = customers(400, 1).filter(pl.col("group") != old.model.names[2])
    new = cardume.fit(fewer, 3, like=old, **COLUMNS)
    assert new.profiles["cluster"].to_list() == [1, 3, 4] and new.match.gone == ["2"]
    assert "gone: 2" in " ".join(str(new).split())
    new.save(tmp_path)
    assert (cardume.load(tmp_path).assign(fewer).labels == new.labels).all()
    more = cardume.fit(customers(400, 2), 4, like=tmp_path, **COLUMNS)
    assert more.match.new == ["5"] and more.model.names == new.model.names


def test_centers_are_matched_when_a_column_is_gone(customers):
    old = named_by_group(cardume.fit(customers(), 4, rate="returns/orders"))
    new = cardume.fit(customers(300, 1).drop("returns"), like=old, **COLUMNS)
    assert new.match.agreement is None and "it also used returns" in new.notes[-1]
    assert (new.table["cluster_name"] == new.table["group"]).all()
    with pytest.raises(ValueError, match="no column in common"):
        cardume.fit(pl.DataFrame({"other": [1.5, 2, 9]}), 2, like=old)


def test_regions_that_differ_only_in_place_keep_their_numbers(wells):
    table = wells(200)
    table["depth"] = 9.0 * table.geometry.x.between(-8.67, -8.33)
    options = {"method": "regions", "effort": "fast", "columns": "depth"}
    old = cardume.fit(table, 3, **options)
    part = table[(old.labels != 1) | (table.index % 2 == 0)]
    assert (cardume.fit(part, 3, **options).labels != old.labels[part.index]).mean() > 0.5
    assert (cardume.fit(part, like=old, **options).labels == old.labels[part.index]).mean() > 0.95


def test_every_tier_keeps_its_codes(customers):
    options = {"columns": "age,spend", "column_weights": "age=4", "method": "kmeans"}
    old = cardume.fit(customers(), tiers="2,2", names="1b=x", **options)
    for seed in range(1, 5):
        new = cardume.fit(customers(300, seed), like=old, **options)
        assert new.table["tier_2"].equals(old.model.assign(customers(300, seed))["tier_2"])
        assert new.model.names == {"1b": "x"}


def test_names_and_edited_colors_reach_the_map(wells, tmp_path):
    cardume.fit(wells(), 2, names=["</script>", "Deep, salty"]).save(tmp_path)
    content = json.loads((tmp_path / "model.json").read_text())
    content["clusters"][1]["color"] = "#123456"
    (tmp_path / "model.json").write_text(json.dumps(content))
    cardume.fit(wells(), like=tmp_path).save(tmp_path / "new", map="svg")
    picture = (tmp_path / "new" / "map.svg").read_text()
    assert ">2 Deep, salty<" in picture and ">1 &lt;/script&gt;<" in picture
    assert "#123456" in picture


@pytest.mark.parametrize(
    ("names", "message"),
    [("a,b", "2 for 3 clusters"), ({4: "a"}, "no such"), ("1a=x", "no such"), ([1, 2, 3], "text")],
)
def test_names_that_cannot_suit_are_refused_before_reading(names, message):
    with pytest.raises(ValueError, match=message):
        cardume.fit("absent.csv", 3, names=names)
