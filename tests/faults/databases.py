"""PostgreSQL with a synchronous standby, and PgBouncer. Both belong to the test alone."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import psycopg
import pytest

from tests.faults.fleet import wait_until
from tests.support.postgres import SUPERUSER, LocalCluster, unprivileged_owner
from tests.support.processes import free_port, process_group

_HOLDER = """
    SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND state = 'idle in transaction'
"""


def missing(program):
    reason = f"The fault suite needs {program}."
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def ask(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        return [row[0] for row in connection.execute(query)]


class Pair:
    def __init__(self):
        self.primary, self.standby = LocalCluster(), LocalCluster()

    def __enter__(self):
        try:
            self.primary.start()
            self.attach_standby()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.primary.remove()
        self.standby.remove()

    @property
    def url(self):
        """The standby comes first, so that a node has to look for the primary."""
        return (
            f"postgresql://{SUPERUSER}@127.0.0.1:{self.standby.port},127.0.0.1:{self.primary.port}/postgres"
        )

    def attach_standby(self):
        self.standby.settings["synchronous_standby_names"] = ""
        self.standby.follow(self.primary)
        self.primary.reconfigure(synchronous_standby_names="*")
        self.await_standby()

    def await_standby(self):
        states = "SELECT sync_state FROM pg_stat_replication WHERE state = 'streaming'"
        wait_until(lambda: ask(self.primary.url, states) == ["sync"], "the standby is synchronous")

    def promote_standby(self):
        self.standby.promote()
        self.primary, self.standby = self.standby, self.primary

    def freeze_holding_the_lock(self, node):
        with psycopg.connect(self.primary.url, autocommit=True) as connection:

            def holds():
                return (node.name,) in connection.execute(_HOLDER).fetchall()

            def caught():
                if not holds():
                    return False
                node.freeze()
                time.sleep(0.2)  # A COMMIT may have been on its way.
                if holds():
                    return True
                node.thaw()
                return False

            wait_until(caught, f"{node.name} is frozen with the lock", pause=0.002)


@contextmanager
def pgbouncer(url_of_server, folder):
    """In transaction mode, with fewer server connections than the nodes have, so that they are shared."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin") or missing("pgbouncer")
    server, port = psycopg.conninfo.conninfo_to_dict(url_of_server), free_port()
    (folder / "users.txt").write_text(f'"{SUPERUSER}" ""\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\nledger = host={server['host']} port={server['port']} dbname={server['dbname']}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {folder / 'users.txt'}\n"
        "pool_mode = transaction\ndefault_pool_size = 6\nserver_round_robin = 1\nserver_login_retry = 1\n"
    )
    arguments = [program, "--quiet", folder / "pgbouncer.ini"]
    if owner := unprivileged_owner():
        import pwd

        arguments += ["--user", pwd.getpwuid(owner[0]).pw_name]
    url = f"postgresql://{SUPERUSER}@127.0.0.1:{port}/ledger"
    with process_group(arguments, stdin=subprocess.DEVNULL):
        wait_until(lambda: _answers(url), "PgBouncer answers")
        yield url


def _answers(url):
    try:
        return ask(url, "SELECT true")
    except psycopg.OperationalError:
        return False
