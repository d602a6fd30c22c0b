import psycopg
import pytest
from sqlalchemy import create_engine

from adapters.ledger.engines import connection_arguments, parse_url
from tests.support.fixtures import postgres_only


def given_to_libpq(text):
    url = parse_url(text)
    return create_engine(url).dialect.create_connect_args(url)[1] | connection_arguments(url)


@pytest.mark.parametrize(
    ("text", "hosts", "ports"),
    [
        ("postgresql://ledger:a%2Cb@db1:5433,db2/cases", "db1,db2", "5433,5432"),
        ("postgres://ledger:a,b@[::1]:5433,[::2]/cases?sslmode=require", "::1,::2", "5433,5432"),
        ("postgresql://ledger:a,b@/cases?host=db1:1&host=db2:2", "db1,db2", "1,2"),
    ],
)
def test_of_several_hosts_the_one_that_takes_writes_is_used(text, hosts, ports):
    given = given_to_libpq(text)
    names = ("host", "port", "password", "dbname", "target_session_attrs")
    assert [given[name] for name in names] == [hosts, ports, "a,b", "cases", "read-write"]


def test_url_overrides_the_defaults_and_a_comma_in_a_password_is_no_second_host():
    given = given_to_libpq("postgresql://ledger:a,b@db/cases?connect_timeout=30")
    assert (given["host"], given["connect_timeout"], "target_session_attrs" in given) == ("db", "30", False)


@postgres_only
def test_connection_that_the_server_closed_costs_no_request(api, database_url):
    api.account(terms=None)
    with psycopg.connect(database_url, autocommit=True) as connection:
        ended = connection.execute(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        ).fetchall()
    assert ended
    assert api.account("After the restart", terms=None)
