"""A real PostgreSQL for tests and benchmarks, as a pytest plugin.

The server is the first of: `CASELEDGER_TEST_DATABASE_URL`, a container where a Docker engine runs, and a
throw-away cluster made from local binaries. Without any, the tests that need one skip, or fail in CI.
"""

import os
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import psycopg
import pytest
from psycopg import sql

from tests.support.processes import free_port

URL_VARIABLE = "CASELEDGER_TEST_DATABASE_URL"
IMAGE = "postgres:17-alpine"
SUPERUSER = "caseledger"

_INSTALL_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)
_THROW_AWAY_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",
    "full_page_writes": "off",
}


class PostgresUnavailable(RuntimeError):
    """No server could be found or started."""


def find_binaries() -> Path | None:
    """The folder of PostgreSQL's server programs. A client-only installation does not count."""
    folders = []
    if initdb := shutil.which("initdb"):
        folders.append(Path(initdb).resolve().parent)
    if pg_config := shutil.which("pg_config"):
        answer = subprocess.run([pg_config, "--bindir"], capture_output=True, text=True, check=False)
        if answer.returncode == 0:
            folders.append(Path(answer.stdout.strip()))
    for pattern in _INSTALL_FOLDERS:
        folders += sorted(Path("/").glob(pattern), key=lambda path: (len(str(path)), path), reverse=True)
    programs = ("initdb", "pg_ctl", "postgres")
    return next((folder for folder in folders if all((folder / name).exists() for name in programs)), None)


needs_server_programs = pytest.mark.skipif(
    find_binaries() is None, reason="PostgreSQL's server programs are not installed"
)


class LocalCluster:
    """A throw-away cluster on a free loopback port. `with` starts it, and removes it afterwards.

    `settings` override postgresql.conf; a benchmark of durable writes passes `{"fsync": "on"}`.
    """

    def __init__(self, settings: Mapping[str, str | int] | None = None) -> None:
        binaries = find_binaries()
        if binaries is None:
            raise PostgresUnavailable("PostgreSQL's initdb and pg_ctl are not installed")
        self.binaries = binaries
        self.settings = {**_THROW_AWAY_SETTINGS, **(settings or {})}
        self.port = 0
        self.folder: Path | None = None
        self._owner = unprivileged_owner()

    @property
    def url(self) -> str:
        return f"postgresql://{SUPERUSER}@127.0.0.1:{self.port}/postgres"

    @property
    def running(self) -> bool:
        return self.folder is not None and (self.folder / "data" / "postmaster.pid").exists()

    def start(self) -> Self:
        """Start the server. After `stop`, it comes back on the same port with the same data."""
        if self.folder is None:
            self._make_folder()
            self._run("initdb", "-U", SUPERUSER, "--auth=trust", "--encoding=UTF8", "--locale=C", "-N")
        self.port = self.port or free_port()
        self._write_settings()
        self._run("pg_ctl", "start", "--wait", "--log", "server.log")
        return self

    def follow(self, primary: "LocalCluster") -> Self:
        """Start as a standby of `primary`. Any data that this cluster had is thrown away."""
        self.remove()
        self._make_folder()
        copy = ("--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
        self._run("pg_basebackup", "--dbname", primary.url, *copy)
        return self.start()

    def promote(self) -> None:
        self._run("pg_ctl", "promote", "--wait")

    def reconfigure(self, **settings: str | int) -> None:
        """Change settings that need no restart."""
        self.settings |= settings
        self._write_settings()
        if self.running:
            self._run("pg_ctl", "reload")

    def stop(self, *, crash: bool = False) -> None:
        """Stop the server and keep its data. A crash skips the checkpoint, so the next start recovers."""
        if self.running:
            self._run("pg_ctl", "stop", "--wait", "--mode", "immediate" if crash else "fast")

    def restart(self, *, crash: bool = False) -> None:
        self.stop(crash=crash)
        self.start()

    def remove(self) -> None:
        self.stop(crash=True)
        if self.folder is not None:
            shutil.rmtree(self.folder)
            self.folder = None

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.remove()
            raise

    def __exit__(self, *_: object) -> None:
        self.remove()

    def _write_settings(self) -> None:
        assert self.folder is not None
        quoted = {name: str(value).replace("'", "''") for name, value in self.settings.items()}
        lines = [f"{name} = '{value}'\n" for name, value in quoted.items()]
        (self.folder / "data" / "postgresql.conf").write_text("".join(lines) + f"port = {self.port}\n")

    def _make_folder(self) -> None:
        # Not pytest's tmp_path: only the current user may enter that, and the server may run as another.
        self.folder = Path(tempfile.mkdtemp(prefix="caseledger-postgres-"))
        if self._owner:
            os.chown(self.folder, *self._owner)

    def _run(self, program: str, *arguments: str) -> None:
        assert self.folder is not None
        user, group = self._owner or (None, None)
        result = subprocess.run(
            [self.binaries / program, *arguments, "--pgdata", self.folder / "data"],
            cwd=self.folder,
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", "TZ": "UTC"},
            user=user,
            group=group,
            extra_groups=[] if self._owner else None,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode:
            log = self.folder / "server.log"
            detail = log.read_text(errors="replace")[-2000:] if log.exists() else ""
            raise PostgresUnavailable(f"{program} failed: {result.stderr}{detail}")


def unprivileged_owner() -> tuple[int, int] | None:
    """PostgreSQL refuses to run as root, so root lends it another user and group."""
    if os.name != "posix" or os.geteuid() != 0:
        return None
    import pwd

    try:
        entry = pwd.getpwnam("postgres")
    except KeyError:
        entry = pwd.getpwnam("nobody")
    return entry.pw_uid, entry.pw_gid


def _docker_runs() -> bool:
    try:
        import docker

        client = docker.from_env(timeout=5)
        try:
            return bool(client.ping())
        finally:
            client.close()
    except Exception:  # The client raises errors of three libraries, and each means "no engine".
        return False


@contextmanager
def any_server() -> Iterator[str]:
    """The URL of a server on which databases may be created."""
    if url := os.environ.get(URL_VARIABLE):
        yield "postgresql://" + url.partition("://")[2]
    elif _docker_runs():
        from testcontainers.community.postgres import PostgresContainer

        with PostgresContainer(IMAGE, driver=None).with_command("postgres -c fsync=off") as container:
            yield container.get_connection_url()
    else:
        with LocalCluster() as cluster:
            yield cluster.url


@contextmanager
def fresh_database(server_url: str, template: str = "template0") -> Iterator[str]:
    """The URL of a new database, which is dropped afterwards even if connections are left open."""
    name = f"caseledger_test_{uuid.uuid4().hex}"
    _administer(server_url, "CREATE DATABASE {} TEMPLATE {} ENCODING 'UTF8'", name, template)
    parts = urlsplit(server_url)
    try:
        yield f"postgresql://{parts.netloc}/{name}" + (f"?{parts.query}" if parts.query else "")
    finally:
        _administer(server_url, "DROP DATABASE IF EXISTS {} WITH (FORCE)", name)


def _administer(server_url: str, statement: str, *databases: str) -> None:
    with psycopg.connect(server_url, autocommit=True, connect_timeout=30) as connection:
        connection.execute(sql.SQL(statement).format(*map(sql.Identifier, databases)))


@pytest.fixture(scope="session")
def postgres_server() -> Iterator[str]:
    """The server's URL. Under xdist, each worker that has to start a server starts its own."""
    try:
        with any_server() as url:
            yield url
    except PostgresUnavailable as cause:
        reason = f"No PostgreSQL: {cause}. Set {URL_VARIABLE}, start Docker or install PostgreSQL."
        if os.environ.get("CI"):
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)


@pytest.fixture
def postgres_url(postgres_server: str) -> Iterator[str]:
    with fresh_database(postgres_server) as url:
        yield url
