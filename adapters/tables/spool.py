"""Holds a file's rows on disk between the pass that surveys them and the pass that reads them."""

import pickle
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from typing import Generic, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    def __init__(self) -> None:
        # An empty name gives a private temporary database, which SQLite unlinks and keeps mostly on disk.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE items (place INTEGER PRIMARY KEY, key BLOB, item BLOB)")

    def add(self, item: T, key: str | None) -> None:
        encoded = None if key is None else key.encode(errors="replace")
        self._database.execute("INSERT INTO items (key, item) VALUES (?, ?)", (encoded, pickle.dumps(item)))

    def groups(self) -> Iterator[Iterator[T]]:
        """Items with one key come together, at the place of the first."""
        self._database.execute("CREATE INDEX by_key ON items (key, place)")
        found = self._database.execute(
            "SELECT coalesce((SELECT min(place) FROM items WHERE key = this.key), place) AS first, item "
            "FROM items AS this ORDER BY first, place"
        )
        for _, group in groupby(found, key=lambda row: row[0]):
            yield (pickle.loads(row[1]) for row in group)

    def close(self) -> None:
        self._database.close()
