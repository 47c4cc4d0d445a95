"""The `cardume` command. Numerical libraries load only once a command runs."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
lazy from importlib.metadata import version

from cyclopts import (
    App,
    CoercionError,
    CycloptsError,
    MissingArgumentError,
    Parameter,
    UnknownOptionError,
    UnusedCliTokensError,
)

from cardume.cli.assign import assign
from cardume.cli.compare import compare
from cardume.cli.demo import demo
from cardume.cli.explore import explore
from cardume.cli.fit import fit
from cardume.cli.name import name
from cardume.cli.terminal import INTERRUPTED, complain
from cardume.workflow.options.spelling import SYNONYMS, flag, is_command


def _version() -> str:
    return version("cardume")


app = App(
    name="cardume",
    help="Find the best groups in a table or on a map. Try: cardume demo",
    help_format="plaintext",  # Markdown would double the time that --help takes.
    version=_version,
    default_parameter=Parameter(negative_bool=(), negative_iterable=()),
    result_action="return_value",
)
app.command(fit)
app.command(assign)
app.command(name)
app.command(compare)
app.command(explore)
app.command(demo)


def _reworded(error: CycloptsError) -> str:
    if isinstance(error, UnusedCliTokensError):
        extra = " ".join(error.unused_tokens or ())
        return f"Did not expect {extra!r}. Put commas within a list, and quotes around spaces."
    if isinstance(error, UnknownOptionError):
        typed = (error.token.keyword or error.token.value).split("=")[0]
        meant = SYNONYMS.get(typed.lstrip("-").replace("-", "_"))
        if meant and any(flag(meant) in each.names for each in error.argument_collection):
            return f"Unknown option: {typed}. Did you mean {flag(meant)}?"
    if isinstance(error, CoercionError) and '"gpu" for --device' in str(error).lower():
        return "For the GPU, give --device cuda."  # By spelling alone, Cyclopts suggests cpu.
    # Cyclopts says of an option that was left out, too, that it "requires an argument".
    is_absent = isinstance(error, MissingArgumentError) and error.keyword is None
    if not is_absent or error.argument is None or error.unused_tokens:
        return str(error)
    if error.argument.name == "--output":
        return "--output is required: say where the result goes, as in -o out."
    return f"{error.argument.name} is required."


def _spare_the_collector() -> None:
    """The libraries hold a million objects, which Python would search for garbage many times."""
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # It would list every one of its objects as leaked.
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    _spare_the_collector()
    was_command = is_command.set(True)
    try:
        command, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
        status = command(*bound.args, **bound.kwargs) or 0
        sys.stdout.flush()
        return status
    except CycloptsError as error:
        complain(f"{_reworded(error)} See --help.")
        return 2
    except BrokenPipeError:
        # The reader, such as head, has seen enough. Keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, OSError) as error:
        complain(str(error))
        return 1
    except MemoryError:
        complain(
            "The table does not fit in memory. Use fewer rows or columns, or a lower --memory."
        )
        return 1
    except KeyboardInterrupt:
        complain("Stopped by Ctrl-C before a result was written.")
        return INTERRUPTED
    finally:
        is_command.reset(was_command)
