"""Makes a large ledger quickly: one account's history through real commands, then copies of its records.

Each copy has ids, case numbers and a name of its own, and is hashed into the chain, so the result verifies.
"""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any
from uuid import UUID

import psycopg
from pydantic_core import from_json, to_json

from adapters.ledger.records import chained, text_digest
from benchmarks.load import Target
from benchmarks.servers import TERMS

CASES, TICKETS_OF_A_CASE = 100, 3

_ID = re.compile(rb'"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"')


def case_key(index: int) -> str:
    copy, number = divmod(index, CASES)
    return f"complaint-{number}-{copy}" if copy else f"complaint-{number}"


def record_history(ours: Target) -> None:
    """About 1,000 events. Each ticket is logged, answered and resolved, and one in twenty is late."""
    account = ours.ask("POST", "/v1/accounts", {"name": "Harbour Bakeries"})["id"]
    ours.ask("POST", f"/v1/accounts/{account}/contracts", TERMS)
    steps: list[list[dict[str, Any]]] = [[], [], []]
    for number in range(CASES * TICKETS_OF_A_CASE):
        opened = datetime(2025, 1, 1, 9, tzinfo=UTC) + timedelta(days=number)
        ticket = {"ticket_id": f"T-{number}", "opened_at": opened.isoformat()}
        issue = {"issue": f"Oven {number} loses heat during the night bake", "priority": "P2"}
        steps[0].append(ticket | issue | {"case": case_key(number // TICKETS_OF_A_CASE)})
        steps[1].append(ticket | {"response_time_h": 3 if number % 20 else 30})
        steps[2].append(ticket | {"resolved_at": (opened + timedelta(days=2)).isoformat()})
    for items in steps:
        ours.ask("PUT", f"/v1/accounts/{account}/tickets", {"items": items})


def copy_history(database_url: str, events: int) -> int:
    """Until the ledger holds so many. Gives the number of cases. The indexes must then be rebuilt."""
    with psycopg.connect(database_url) as db:
        rows = db.execute("SELECT record, hash, recorded_at FROM events ORDER BY position").fetchall()
        texts = defaultdict(list)
        for position, *text in db.execute("SELECT position, slot, salt, text FROM vault"):
            texts[position].append(text)
        position, (last, head, at) = len(rows), rows[-1]
        common = {"recorded_at": from_json(last)["recorded_at"]}
        originals = [row[0] for row in rows if not from_json(row[0])["type"].startswith("principal.")]
        own_ids = {
            f'"{from_json(record)[name]}"'.encode()
            for record in originals
            for name in ("stream", "command_id")
        }
        copies = 0
        while position < events:
            copies += 1
            event_rows, vault_rows = [], []
            for original in originals:
                record = from_json(_with_new_ids(original, own_ids, copies)) | common
                sealed = _made_distinct(record, texts[record["position"]], copies)
                record["position"] = position = position + 1
                head = chained(head, state := to_json(record))
                columns = (record[name] for name in ("stream", "version", "type", "command_id"))
                event_rows.append((position, *columns, at, state, head))
                vault_rows += ((position, *text) for text in sealed)
            _copy(
                db,
                "events (position, stream, version, type, command_id, recorded_at, record, hash)",
                event_rows,
            )
            _copy(db, "vault (position, slot, salt, text)", vault_rows)
    return CASES * (copies + 1)


def _with_new_ids(record: bytes, ids: set[bytes], copy: int) -> bytes:
    def renamed(found: re.Match[bytes]) -> bytes:
        if found[0] not in ids:
            return found[0]
        digest = sha256(b"%d%b" % (copy, found[0])).digest()
        return f'"{UUID(bytes=digest[:16], version=4)}"'.encode()

    return _ID.sub(renamed, record)


def _made_distinct(record: dict[str, Any], texts: list[list[Any]], copy: int) -> list[list[Any]]:
    if record["version"] > 1:
        return texts
    data, is_case = record["data"], record["type"] == "case.opened"
    if is_case:
        data["number"] += copy * CASES
    reference = data["key" if is_case else "name"]
    texts = [list(text) for text in texts]
    own = next(text for text in texts if text[0] == reference["$vault"])
    own[2] += f"-{copy}"
    reference["hmac"] = text_digest(own[1], own[2])
    return texts


def _copy(db: psycopg.Connection, table: str, rows: list[tuple[Any, ...]]) -> None:
    with db.cursor().copy(f"COPY {table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
