"""Set up a private environment in .venv if need be, and run one job in it.

python3 dev.py demo             the main job, on real data
python3 dev.py test [ARGS]      the tests
python3 dev.py lint             Ruff, mypy and the rule on imports
python3 dev.py bench NAME ...   a script in benchmarks/, with the peers installed
python3 dev.py lock             pin the dependencies anew in requirements.lock
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LOCK = ROOT / "requirements.lock"


def run(program, *arguments):
    """Run one of the environment's programs, and stop if it fails."""
    command = [PROGRAMS / program, *arguments]
    if status := subprocess.call(
        command, cwd=ROOT, env=os.environ | {"VIRTUAL_ENV": str(ENVIRONMENT)}
    ):
        sys.exit(status)


def install(group):
    """Install the project and a group of dependencies, unless nothing has changed."""
    stamp = ENVIRONMENT / f"{group}.installed"
    state = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == state:
        return
    if not any(PROGRAMS.glob("uv*")):
        print("Setting up .venv", file=sys.stderr)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        run("python", "-m", "pip", "install", "--quiet", "uv")
    run(
        "uv",
        "pip",
        "install",
        "--quiet",
        "--constraints",
        LOCK.name,
        "--editable",
        ".",
        "--group",
        group,
    )
    stamp.write_text(state)


def main(job="", *arguments):
    if job not in ("demo", "test", "lint", "bench", "lock") or (job == "bench" and not arguments):
        sys.exit(__doc__)
    install("bench" if job == "bench" else "dev")
    if job == "demo":
        run("cardume", "demo", *arguments)
    elif job == "test":
        run("pytest", *arguments)
    elif job == "lint":
        run("ruff", "check")
        run("ruff", "format", "--check")
        run("mypy")
        run("lint-imports")
    elif job == "bench":
        run("python", f"benchmarks/{arguments[0]}.py", *arguments[1:])
    else:
        options = "--universal", "--python-version=3.11", "--no-header", "--no-annotate", "--quiet"
        groups = "--group", "dev", "--group", "bench"
        run(
            "uv", "pip", "compile", "pyproject.toml", *groups, *options, "-o", LOCK.name, *arguments
        )


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Cardume needs Python 3.11 or later.")
    main(*sys.argv[1:])
