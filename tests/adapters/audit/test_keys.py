import errno
import os
from concurrent.futures import ThreadPoolExecutor

from adapters.audit.keys import KeyFile


def test_racing_processes_agree_on_one_key_on_a_volume_without_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    monkeypatch.setattr(os, "link", refuse)
    file = KeyFile(tmp_path / "keys" / "signing.pem")
    with ThreadPoolExecutor(8) as pool:
        [first] = set(pool.map(lambda _: file.current().private_bytes_raw(), range(8)))
    assert file.current().private_bytes_raw() == first != file.rotate().private_bytes_raw()
    assert file.path.stat().st_mode & 0o077 == 0
    assert {path.name for path in file.path.parent.iterdir()} == {"signing.pem", "signing.lock"}
