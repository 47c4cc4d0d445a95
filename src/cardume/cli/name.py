"""`cardume name`."""

import shlex

from cardume.cli import options
from cardume.cli.terminal import say, show
lazy from cardume import load
lazy from cardume.workflow.model.naming import read_pairs


def name(folder: options.Saved, /, *names: str) -> None:
    """Name the clusters of an earlier fit, or list them.

    Example: cardume name out 1=Families '2=Young renters'

    Parameters
    ----------
    names
        Each a cluster's number or code, = and its name. Nothing after = takes a name away.
    """
    model = load(folder)
    if not names:
        return show(model, [])
    model = model.named(read_pairs(names))
    show(model, [model.save(folder, force=True)])
    quoted = shlex.quote(str(folder))
    say(
        "Tables and maps written earlier are unchanged. New ones get the names from "
        f"cardume assign {quoted}, and from cardume fit with --like {quoted}."
    )
