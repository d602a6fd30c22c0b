"""What the chat exports have in common."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from application.readers.ports import FileContents, FileKind
from application.readers.rows import MessageRow, Numbered, Rejection
from domain.names import words
from domain.refusals import explain
from domain.signals import Party

_TEAM_WORDS = {
    Party.ENGINEERING: "engineering eng engineers dev devs firmware sre devops 研发 工程 技术部",
    Party.PRODUCT: "product 产品",
    Party.SALES: "sales 销售",
    Party.LEGAL: "legal 法务",
    Party.MANAGEMENT: "management managers leadership exec execs 管理层",
    Party.SUPPORT: "support helpdesk 客服",
}
_OUTSIDERS = frozenset({"ext", "external", "shared", "community"})

Message = Mapping[str, Any]


def party_of_channel(name: str) -> Party | None:
    """The team whose channel this is. None where it names several, or outsiders write in it too."""
    parts = words(name)
    teams = [
        party
        for party, names in _TEAM_WORDS.items()
        if any(word in parts if word.isascii() else word in name for word in names.split())
    ]
    return teams[0] if len(teams) == 1 and _OUTSIDERS.isdisjoint(parts) else None


def chat_contents(
    reader: str, media_type: str, messages: Iterable[tuple[Any, Callable[[Message], list[MessageRow]]]]
) -> FileContents:
    """Each message comes with its channel's converter, which gives no row for joins, pins and the like."""
    rows, rejected = [], []
    for number, (message, convert) in enumerate(messages, 1):
        try:
            rows += [Numbered(number, row) for row in convert(message)]
        except ValidationError as error:
            rejected.append(Rejection(row=number, reason=explain(error)))
        except ValueError as error:
            rejected.append(Rejection(row=number, reason=str(error)))
        except (TypeError, AttributeError):
            rejected.append(Rejection(row=number, reason="is not laid out like an exported message"))
    return FileContents(FileKind.CHAT, media_type, reader, rows=tuple(rows), rejected=tuple(rejected))
