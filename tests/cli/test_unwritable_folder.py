import errno
import os

import pytest

from tests.support.fixtures import sqlite_only


@sqlite_only
@pytest.mark.parametrize("command", [["backup"], ["audit", "export", "--out"]], ids=" ".join)
def test_refusal_names_the_file_that_was_asked_for(cli, api, tmp_path, monkeypatch, command):
    api.case()
    locked, real_open = tmp_path / "locked", os.open

    # Permission bits would not stop root.
    def open_elsewhere(path, *arguments, **options):
        if str(path).startswith(str(locked)):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(os, "open", open_elsewhere)
    run = cli(*command, "locked/monday.zip", status=1)
    assert run.err.endswith(f"caseledger: {locked / 'monday.zip'}: Permission denied\n")
