"""Where to keep compiled code when neither the package nor the user's home can be written."""

import os
import stat
import tempfile
from pathlib import Path


def spare_folder() -> Path:
    """A temporary folder that is this user's alone, and the same in each run.

    What it holds will be run, so one that another user could have filled is an OSError.
    """
    if os.name != "posix":
        raise OSError("A folder's owner can be checked only on POSIX systems.")
    folder = Path(tempfile.gettempdir(), f"cardume-{os.geteuid()}")
    folder.mkdir(0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not a private folder of this user's.")
    return folder
