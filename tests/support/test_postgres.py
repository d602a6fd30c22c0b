import psycopg
import pytest

from tests.support.postgres import LocalCluster, fresh_database, needs_server_programs


def test_a_fresh_database_is_dropped_even_with_a_connection_left_open(postgres_server):
    with fresh_database(postgres_server) as url:
        forgotten = psycopg.connect(url)
        assert forgotten.execute("SHOW server_encoding").fetchone() == ("UTF8",)
    with pytest.raises(psycopg.OperationalError, match="does not exist"):
        psycopg.connect(url)
    forgotten.close()


@needs_server_programs
def test_a_cluster_keeps_its_address_and_data_through_a_crash_and_leaves_nothing_behind():
    with LocalCluster({"max_connections": 17}) as cluster:
        url, folder = cluster.url, cluster.folder
        with psycopg.connect(url) as connection:
            connection.execute("CREATE TABLE kept AS SELECT 1 AS one")
        cluster.restart(crash=True)
        with psycopg.connect(url) as connection:
            assert connection.execute("SELECT one FROM kept").fetchone() == (1,)
            assert connection.execute("SHOW max_connections").fetchone() == ("17",)
    assert not folder.exists()
