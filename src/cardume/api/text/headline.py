"""The verdict, the choice of k and the warnings, in the order that they should be read."""

from cardume.diagnostics.choice import WARNINGS, Choice
from cardume.workflow.arithmetic.figures import counted
from cardume.workflow.judge.choosing import Diagnosis


def headline(
    diagnosis: Diagnosis,
    k: int,
    *,
    is_chosen: bool,
    is_spatial: bool = False,
    shape_column: str | None = None,
) -> list[str]:
    """`is_spatial` says that geography shaped the clusters; the tests know nothing of it."""
    choice, caveats = diagnosis.choice, [diagnosis.caveat] if diagnosis.caveat else []
    if choice is None:
        return caveats
    verdict = choice.finding
    if is_spatial:
        verdict = (
            f"Judged by the attributes alone, without the map, {verdict[0].lower()}{verdict[1:]}"
        )
    texts = [verdict, _on_chosen(choice, k) if is_chosen else _on_given(choice, k, is_spatial)]
    if choice.k == diagnosis.k_max:
        limit = "" if choice.may_be_more else "No larger k was tested. "  # Else it has been said.
        texts.append(f"{limit}To look further, raise --k-max.")
    texts += [WARNINGS[each] for each in choice.warnings]
    if shape_column and choice.labels is not None:
        texts.append(f"The column {shape_column} has {choice.k} groups that follow these shapes.")
    return texts + caveats


def _on_chosen(choice: Choice, k: int) -> str:
    if choice.verdict == "none" and k == 1:
        return "Every row is in one cluster. To split them anyway, give -k, as in -k 4."
    if choice.verdict == "none":
        return f"The rows are split in {k:,} only because limits on size or islands allow no fewer."
    if k == choice.k:
        return choice.advice
    return f"{choice.advice} Limits on size or islands make {k:,} the nearest possible."


def _on_given(choice: Choice, k: int, is_spatial: bool) -> str:
    most = choice.table.height
    untested = f" Only k up to {most} was tested." * (k > most)
    if choice.verdict == "none":
        if k == 1:
            return "Every row is in one cluster, as asked."
        if is_spatial:
            return f"These {k:,} clusters may still be a useful division of the map.{untested}"
        return f"These {k:,} clusters may be handy slices, but are not natural groups.{untested}"
    if is_spatial:
        return (
            f"The attributes suggest {choice.k} kinds of place. One kind may lie in several "
            f"parts of the map, so that need not be the number of clusters.{untested}"
        )
    if k == choice.k:
        return f"The tests also recommend k = {k}, because {choice.reason}."
    return f"The rows are in {counted(k, 'cluster')}. {choice.advice}{untested}"
