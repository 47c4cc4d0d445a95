import pytest

from cardume.io.delimited import read_delimited
from cardume.io.files import read_file
from cardume.io.options import FileOptions
from cardume.workflow.columns.selection import select_columns

TOWNS = """\
dico,customerId,Town,year,empty,A_pct,b_pct,paid,cluster
0101,7,Ovar,2009,,1.5,20,3,1
0102,3,Faro,2009,NA,2.5,10,9,2
0103,5,Beja,2009,,4.5,15,4,1
"""


def select(text, columns=None, ids=None):
    return select_columns(read_delimited(text.encode(), None, FileOptions()), columns, ids)


def test_by_default_measurements_are_used_and_each_decision_is_noted():
    selection = select(TOWNS)
    assert selection.values.columns == ["A_pct", "b_pct", "paid"]
    assert selection.notes == [
        "Left out as ids or codes: dico, customerId.",
        "Left out as text: Town.",
        "Left out as constant: year.",
        "Left out as empty: empty.",
        "Left out as earlier clusters: cluster.",
    ]


@pytest.mark.parametrize(
    ("columns", "ids", "chosen"),
    [
        ("*_PCT", None, ["A_pct", "b_pct"]),
        ("PAID, a_pct,*_pct", None, ["paid", "A_pct", "b_pct"]),
        (["dico", "year"], None, ["dico", "year"]),
        ("*", "Paid", ["A_pct", "b_pct"]),
    ],
)
def test_columns_are_chosen_by_name_or_pattern_in_any_case(columns, ids, chosen):
    assert select(TOWNS, columns, ids).values.columns == chosen


@pytest.mark.parametrize("name", ["mass [kg]", "income, net", "*"])
def test_a_name_is_a_name_before_it_is_a_pattern_or_a_list(name):
    assert select(f'"{name}",y\n1.5,2\n3,5\n', name).values.rows() == [(1.5,), (3,)]


def test_row_numbers_are_ids_but_ranks_are_measurements():
    rows = "".join(f"{n * 7 % 11},{n},{n % 3}\n" for n in range(1, 11))
    assert select("rank,n,x\n" + rows).values.columns == ["rank", "x"]


def test_a_name_alone_does_not_make_an_id():
    text = "zip,pct_no_phone,order_date,sales_to_date,^x$\n90210,1.5,45306,7,1\n10001,2,45310,5,4\n"
    assert select(text).values.columns == ["pct_no_phone", "sales_to_date", "x$"]


def test_an_unnamed_index_is_an_id():
    assert select(",a,b\n0,1.5,2\n1,2.5,3\n").values.columns == ["a", "b"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("ten", r"'ten', which is not a number like the others, in row 2 \(line 3"),
        ("inf", "an infinite value in row 2"),
    ],
)
def test_a_bad_cell_is_an_error_with_its_row_and_column(cell, message):
    text = TOWNS.replace(",10,", f",{cell},")
    with pytest.raises(ValueError, match=f"Column 'b_pct' has {message}"):
        select(text)
    assert select(text, "paid").values.height == 3


@pytest.mark.parametrize(
    ("text", "columns", "ids", "message"),
    [
        ("a;b\nx;58.805\ny;3.420\n", None, None, "Column 'b' .* --decimal"),
        (TOWNS, "payd", None, "Did you mean 'paid'"),
        (TOWNS, None, "zone", "--id 'zone' matches no column"),
        (TOWNS, "town", None, "'Ovar', which is not a number"),
        (TOWNS, "paid", "paid", "both"),
        (TOWNS, " , ", None, "empty"),
        ("Ab,aB\n1,2\n3,4\n", "ab", None, "could mean Ab or aB"),
        ("a,b\nx,y\nz,w\n", None, None, "no measurements.* text: a, b"),
    ],
)
def test_errors_name_the_cause(text, columns, ids, message):
    with pytest.raises(ValueError, match=message):
        select(text, columns, ids)


def test_an_untouched_public_file_needs_no_options(shared_data):
    selection = select_columns(read_file(shared_data / "portugal/raw/parishes_2019.csv"))
    assert selection.values.shape == (3092, 14)


def test_what_an_earlier_run_added_is_never_a_measurement():
    header = "distance,x,cluster,cluster_2,cluster_name,cluster_code,has_blanks,distance_2,unusual"
    selection = select(f"{header}\n3.5,1.5,1,2,7,11,0,0.4,0\n4.5,2.5,2,1,8,21,1,0.9,1\n")
    assert selection.values.columns == ["distance", "x"]
    assert select("x,cluster,tier_2,distance\n1.5,1,1a,.2\n2.5,2,2a,.3\n").values.columns == ["x"]
    assert select("x,genetic,kmeans,som\n1.5,1,1,2\n2.5,2,2,1\n").values.columns == ["x"]
    assert select("genetic,regions\n1.5,4\n2.5,2\n").values.columns == ["genetic", "regions"]


@pytest.mark.parametrize(
    "cell", ["2019-12-03", "2019-12-03T11:13:36Z", "3/12/2019", "03-Dec-19", "11:13", "2019-12"]
)
def test_dates_written_as_text_are_called_dates(cell):
    assert select(f"when,x\n{cell},1.5\n{cell},2.5\n").notes == [
        "Left out as dates or times: when."
    ]


def test_a_run_takes_the_measurements_between_its_ends():
    assert select(TOWNS, "town..B_PCT").values.columns == ["A_pct", "b_pct"]


@pytest.mark.parametrize("cell", ["", "NA"])
def test_a_blank_is_kept_as_a_blank(cell):
    assert select(TOWNS.replace(",10,", f",{cell},")).values["b_pct"].to_list() == [20, None, 15]


def test_a_name_with_a_comma_can_be_listed_beside_others():
    table = 'a,"Sales, net",Staff\n1.5,2.5,3.5\n2.5,1.5,9.5\n4.5,7.5,1.5\n'
    assert select(table, "sales, net,Staff").values.columns == ["Sales, net", "Staff"]
