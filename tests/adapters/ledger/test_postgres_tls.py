import os

import pytest
import trustme

from adapters.ledger.store import DatabaseUnavailable, SqlStore
from tests.support.postgres import LocalCluster, needs_server_programs, unprivileged_owner

pytestmark = needs_server_programs


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def cluster(authority):
    with LocalCluster() as cluster:
        identity = cluster.folder / "server.pem"
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(identity)
        identity.chmod(0o600)
        if owner := unprivileged_owner():
            os.chown(identity, *owner)
        cluster.settings |= {"ssl": "on", "ssl_cert_file": identity, "ssl_key_file": identity}
        cluster.restart()
        yield cluster


def verifying(cluster, authority, folder):
    authority.cert_pem.write_to_path(folder / "ca.pem")
    return f"{cluster.url}?sslmode=verify-full&sslrootcert={folder / 'ca.pem'}"


def test_ledger_is_written_over_one_encrypted_connection(cluster, authority, tmp_path):
    store, seen = SqlStore(verifying(cluster, authority, tmp_path)), set()
    try:
        # TLS has messages of its own, which must not pass for the server's goodbye.
        for _ in range(3):
            with store.writing() as session:
                query = "SELECT pid, ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
                seen.add(session.db.exec_driver_sql(query).one())
    finally:
        store.close()
    assert [is_encrypted for _, is_encrypted in seen] == [True]


def test_server_of_another_authority_is_refused(cluster, tmp_path):
    with pytest.raises(DatabaseUnavailable, match="certificate verify failed"):
        SqlStore(verifying(cluster, trustme.CA(), tmp_path))
