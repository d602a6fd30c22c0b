"""SQLite on a small file system of the test's own. Where none can be mounted, a size limit stands in."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.faults.fleet import fleet_on
from tests.faults.promises import under_load

pytestmark = [pytest.mark.faults, pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux.")]


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder]
    is_mounted = subprocess.run(mount, capture_output=True, check=False).returncode == 0
    yield folder
    if is_mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def fleet(disk, tmp_path_factory):
    url = f"sqlite:///{disk}/ledger.sqlite3"
    with fleet_on(url, disk, tmp_path_factory.mktemp("logs"), apis=1, workers=1) as started:
        yield started


@contextmanager
def filled(disk, _):
    if not disk.is_mount():
        pytest.skip("Mounting a tmpfs is not allowed here.")
    ballast = disk / "ballast"
    try:
        with ballast.open("wb", buffering=0) as file, pytest.raises(OSError) as full:  # noqa: PT011, PT012
            for _ in range(20_000):
                os.write(file.fileno(), bytes(4096))
        assert full.value.errno == errno.ENOSPC
        yield
    finally:
        ballast.unlink()


@contextmanager
def limited(_, fleet):
    import resource

    ids = [node.process.pid for node in (*fleet.apis, *fleet.workers)]
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    for id in ids:
        resource.prlimit(id, resource.RLIMIT_FSIZE, (100_000, usual[1]))
    try:
        yield
    finally:
        for id in ids:
            resource.prlimit(id, resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("no_room", [filled, limited], ids=["tmpfs", "RLIMIT_FSIZE"])
def test_full_disk_refuses_writes_serves_reads_and_recovers(fleet, disk, rounds, no_room):
    with under_load(fleet) as load:
        for _ in rounds:
            with no_room(disk, fleet):
                load.meets_no_database(times=20)
                assert fleet.client.get("/cases")["items"]
            load.flows()
