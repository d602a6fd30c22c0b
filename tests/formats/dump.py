"""A ledger's durable tables as JSON Lines, read and written with no help from the models.

`records.jsonl` holds each event's record, byte for byte. `TABLE.jsonl` holds a row a line, with bytes as
`{"hex": …}`, UUIDs as 32 hex digits and times as microseconds since 1970.
"""

import json
from importlib.resources import files

from alembic import command
from alembic.config import Config
from sqlalchemy import inspect, text

from adapters.ledger.engines import connect, parse_url

LEFT_OUT = ("ix_", "sqlite_")
OF_THIS_DATABASE = ("indexes", "journal:")
"""Bookmarks that speak of what the dump leaves out."""


def write_tables(engine, folder):
    folder.mkdir()
    with engine.connect() as db:
        for name in (name for name in inspect(db).get_table_names() if not name.startswith(LEFT_OUT)):
            key = ", ".join(inspect(db).get_pk_constraint(name)["constrained_columns"])
            rows = [dict(row) for row in db.execute(text(f"SELECT * FROM {name} ORDER BY {key}")).mappings()]
            if name == "bookmarks":
                rows = [row for row in rows if not row["name"].startswith(OF_THIS_DATABASE)]
            if name == "events":
                (folder / "records.jsonl").write_bytes(b"".join(row.pop("record") + b"\n" for row in rows))
            lines = (json.dumps(row, ensure_ascii=False, default=_as_hex) + "\n" for row in rows)
            (folder / f"{name}.jsonl").write_bytes("".join(lines).encode())


def read_records(folder):
    return (folder / "records.jsonl").read_bytes().splitlines()


def read_rows(folder, name):
    lines = (folder / f"{name}.jsonl").read_bytes().splitlines()
    rows = [json.loads(line, object_hook=_from_hex) for line in lines]
    if name == "events":
        return [row | {"record": record} for row, record in zip(rows, read_records(folder), strict=True)]
    return rows


def load_tables(folder, database_url):
    """At the schema revision of the dump, so that opening the ledger runs every later migration."""
    [revision] = read_rows(folder, "alembic_version")
    engine = connect(parse_url(database_url), 10)
    with engine.begin() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(files("adapters.ledger.migrations")).replace("%", "%%"))
        command.upgrade(config, revision["version_num"])
        for name in {path.stem for path in folder.iterdir()} - {"records", "alembic_version"}:
            if name != "events":
                db.execute(text(f"DELETE FROM {name}"))
            rows = read_rows(folder, name)
            # A job's id is left to the database, whose sequence must stay ahead of the rows.
            columns = [column for row in rows[:1] for column in row if (name, column) != ("jobs", "id")]
            if rows:
                values = ", ".join(f":{column}" for column in columns)
                db.execute(text(f"INSERT INTO {name} ({', '.join(columns)}) VALUES ({values})"), rows)
    engine.dispose()


def _as_hex(value):
    return {"hex": value.hex()}


def _from_hex(fields):
    return bytes.fromhex(fields["hex"]) if fields.keys() == {"hex"} else fields
