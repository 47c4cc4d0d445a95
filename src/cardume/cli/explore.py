"""`cardume explore`."""

import threading
from contextlib import suppress
from pathlib import Path
lazy import webbrowser

from cardume.cli import options
from cardume.io.options import FileOptions
from cardume.workflow.options.columns import ColumnOptions
from cardume.workflow.options.groups import PlaceOptions
lazy from cardume.explorer.answers import Answers
lazy from cardume.explorer.server import Server
lazy from cardume.workflow.prepare.reading import prepare


def explore(
    file: Path | None = None,
    /,
    *,
    port: int = 8642,
    no_browser: bool = False,
    choice: options.Columns | None = None,
    place: options.Place | None = None,
    reading: options.Reading | None = None,
) -> int:
    """Watch each algorithm work, step by step, in a browser.

    Example: cardume explore towns.csv --columns '*_pct'

    Parameters
    ----------
    file
        A table of your own, read as fit reads it. Without one there is sample data.
    port
        The port, on this computer only. 0 takes any free one.
    no_browser
        Print the address, but do not open it.
    """
    table = None
    if file is not None:
        groups = reading or FileOptions(), choice or ColumnOptions(), place or PlaceOptions()
        table = prepare(file, *groups, {})
    elif choice or place or reading:
        raise ValueError("Those options are for a table. Name one, as in: cardume explore FILE")
    with Server(Answers(table), port) as server, suppress(KeyboardInterrupt):
        print(f"The explorer is at {server.url}\nPress Ctrl-C to stop it.", flush=True)
        if not no_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve()
    return 0
