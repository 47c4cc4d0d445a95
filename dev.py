"""Set up a private environment if need be, and run one job in it.

python3 dev.py demo             the main job, on real data
python3 dev.py test [ARGS]      the tests
python3 dev.py lint             Ruff, mypy and the rule on imports
python3 dev.py wheel            build into dist/, and use the wheel in a bare environment
python3 dev.py test-gpu [ARGS]  the GPU's tests, in .venv-gpu; PyTorch is a download of gigabytes
python3 dev.py bench NAME ...   a script in benchmarks/, with the peers; gpu runs in .venv-gpu
python3 dev.py lock             pin the dependencies anew in requirements.lock
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent
MAIN = ROOT / ".venv"
GPU = ROOT / ".venv-gpu"
LOCK = ROOT / "requirements.lock"


def programs(environment):
    return environment / ("Scripts" if os.name == "nt" else "bin")


def run(environment, program, *arguments):
    """Run one of an environment's programs, and stop if it fails."""
    command = [programs(environment) / program, *arguments]
    variables = os.environ | {"VIRTUAL_ENV": str(environment)}
    if status := subprocess.call(command, cwd=ROOT, env=variables):
        sys.exit(status)


def uv(environment, *arguments):
    """Run the environment's uv, first making both if need be."""
    if not any(programs(environment).glob("uv*")):
        print(f"Setting up {environment.name}", file=sys.stderr)
        venv.create(environment, with_pip=True, symlinks=os.name != "nt")
        run(environment, "python", "-m", "pip", "install", "--quiet", "uv")
    run(environment, "uv", "--quiet", *arguments)


def holding(group, environment=MAIN):
    """The environment, with the project and a group of dependencies installed."""
    stamp = environment / f"{group}.installed"
    state = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not stamp.exists() or stamp.read_text() != state:
        project = ".[gpu]" if environment == GPU else "."
        uv(environment, "pip", "install", "-c", LOCK.name, "--editable", project, "--group", group)
        stamp.write_text(state)
    return environment


def demo(*arguments):
    run(holding("dev"), "cardume", "demo", *arguments)


def test(*arguments):
    run(holding("dev"), "pytest", *arguments)


def test_gpu(*arguments):
    run(holding("dev", GPU), "pytest", "tests/gpu", *arguments)


def lint():
    for command in "ruff check", "ruff format --check", "mypy", "lint-imports":
        run(holding("dev"), *command.split())


def wheel():
    uv(MAIN, "build", "--clear")  # The wheel is built from the sdist, so this checks both.
    (built,) = (ROOT / "dist").glob("*.whl")
    with TemporaryDirectory() as scratch:
        uv(MAIN, "venv", "--python", sys.executable, scratch)
        uv(MAIN, "pip", "install", "--python", scratch, "-c", LOCK.name, built)
        run(Path(scratch), "python", "-I", ".ci/installed.py")


def bench(name=None, *arguments):
    if not (script := ROOT / "benchmarks" / f"{name}.py").exists():
        sys.exit("Name a script in benchmarks/, as in: python3 dev.py bench kmeans")
    environment = holding("bench-gpu", GPU) if name == "gpu" else holding("bench")
    run(environment, "python", script, *arguments)


def lock(*arguments):
    options = "--universal", "--python-version=3.15", "--no-header", "--no-annotate"
    groups = "--group", "dev", "--group", "bench"
    uv(MAIN, "pip", "compile", "pyproject.toml", *groups, *options, "-o", LOCK.name, *arguments)


def main(name="", *arguments):
    for job in demo, test, lint, wheel, test_gpu, bench, lock:
        if job.__name__.replace("_", "-") == name:
            return job(*arguments)
    sys.exit(__doc__)


if __name__ == "__main__":
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("Cardume needs Python 3.15 or later.")
    main(*sys.argv[1:])
