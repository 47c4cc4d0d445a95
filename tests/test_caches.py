import os
import tempfile

import pytest

from cardume.caches import spare_folder

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX owners")


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_the_spare_folder_is_private_and_lasts(tmp_path):
    (spare_folder() / "kept").touch()
    assert spare_folder().parent == tmp_path and (spare_folder() / "kept").exists()
    assert spare_folder().stat().st_mode & 0o777 == 0o700


def test_a_folder_that_others_can_write_is_refused():
    spare_folder().chmod(0o770)
    with pytest.raises(PermissionError):
        spare_folder()


def test_another_users_folder_is_refused(monkeypatch):
    other = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other)
    with pytest.raises(PermissionError):
        spare_folder()


def test_a_link_is_refused(tmp_path):
    folder = spare_folder()
    folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    with pytest.raises(PermissionError):
        spare_folder()
