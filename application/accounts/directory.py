"""Finds the account that a transaction names, in a column of its own or only in its description."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection, select

from application.accounts.matching import named_account
from application.ledger.reading import Reading
from domain.accounts.account import Account
from domain.names import name_key, person_key, words
from domain.refusals import InvalidInput
from projections.indexes.accounts import account_keys, accounts

_MAX_CHARACTERS = 500
_MAX_NAME_PIECES = 24
_PIECE = re.compile(r"[\u3040-\u9fff]|[^\u3040-\u9fff ]+")
"""A word, or one character of a script that has no spaces."""
_PAYER_FIRST = re.compile(r"(.{1,100}?)(?: [-–—|] |: )")
_CODE = re.compile(r"[^\W\d_].*\d|\d.*[^\W\d_]")


@dataclass(frozen=True)
class Match:
    account_id: UUID | None = None
    doubt: str | None = None
    """Why there is no account."""


class Directory:
    """Every account's names and ids, as they stood when it was made."""

    def __init__(self, db: Connection) -> None:
        self._accounts: dict[str, set[UUID]] = defaultdict(set)
        self._spelled: dict[str, set[UUID]] = defaultdict(set)
        """Names that must match letter for letter, since they may be a person's."""
        keys = account_keys.c
        current = (
            select(keys.account_id, keys.kind, keys.key, accounts.c.is_organisation)
            .join_from(account_keys, accounts, keys.account_id == accounts.c.id)
            .where(keys.is_current, keys.kind.in_(("name", "alias", "spelling", "external_id")))
        )
        for id, kind, key, is_organisation in db.execute(current):
            if kind == "external_id":
                # A bare number in a description is more often a year or an invoice than a customer.
                if _CODE.search(key):
                    self._spelled[person_key(key)].add(id)
            elif is_organisation != (kind == "spelling"):
                (self._accounts if is_organisation else self._spelled)[key].add(id)
        self._starts = {key[:2] for key in (*self._accounts, *self._spelled)}
        self._longest = max(map(len, (*self._accounts, *self._spelled)), default=0)

    @property
    def is_empty(self) -> bool:
        return not (self._accounts or self._spelled)

    def match(
        self,
        ledger: Reading,
        name: str | None,
        external_id: str | None,
        text: str | None,
        email: str | None = None,
    ) -> Match:
        if name or external_id:
            try:
                named = named_account(ledger, name, external_id, email)
            except InvalidInput as error:
                return Match(doubt=error.reason)
            if named:
                return Match(named.id)
            known_as = " ".join(filter(None, (name or external_id, email and f"<{email}>")))
            return Match(doubt=f"no account is known as {known_as!r}")
        found = self._mentioned_in(text or "")
        if len(found) == 1 and (longer := self._longer_name(text or "")):
            return Match(doubt=f"{longer!r} is only like an account's name; add it as an alias if it is one")
        if len(found) == 1:
            return Match(found.pop())
        if not found:
            return Match(doubt=f"{text[:100]!r} names no known account" if text else "it names no account")
        names = sorted(repr(account.name) for account in ledger.get_many(Account, found))
        return Match(doubt=f"{(text or '')[:100]!r} names several accounts: {', '.join(names[:5])}")

    def _called(self, name: str) -> set[UUID]:
        return {*self._accounts.get(name_key(name), ()), *self._spelled.get(person_key(name), ())}

    def _longer_name(self, text: str) -> str | None:
        """In "Oak Holdings - annual fee", the payer may well be another firm than "Oak"."""
        if not (headed := _PAYER_FIRST.match(text)) or self._called(payer := headed[1]):
            return None
        parts = payer.split()
        for count in range(len(parts) - 1, 0, -1):
            if self._called(" ".join(parts[:count])):
                return payer if all(word.isalpha() and word[0].isupper() for word in parts[count:]) else None
        return None

    def _mentioned_in(self, text: str) -> set[UUID]:
        """Whole words only. "Oak Marine" mentions that account, and not "Oak" too."""
        found: set[UUID] = set()
        reach = 0
        for end, called in self._longest_names(text[:_MAX_CHARACTERS]):
            if end > reach:
                found, reach = found | called, end
        return found

    def _longest_names(self, text: str) -> Iterator[tuple[int, set[UUID]]]:
        pieces = _PIECE.findall(" ".join(words(re.sub(r"[.'’](?=\w(?!\w))", "", text))))
        for start in range(len(pieces)):
            longest = None
            for end in range(start + 1, min(start + _MAX_NAME_PIECES, len(pieces)) + 1):
                key = name_key(" ".join(pieces[start:end]))
                if len(key) > self._longest or (len(key) > 1 and key[:2] not in self._starts):
                    break
                if len(key) > 1 and (called := self._called(" ".join(pieces[start:end]))):
                    longest = end, called
            if longest:
                yield longest
