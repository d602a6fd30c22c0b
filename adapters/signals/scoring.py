"""Scores a text reader against labelled messages."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from pydantic import computed_field

from adapters.signals.labelled import Labelled
from application.readers.ports import TextReader
from domain.model import Model
from domain.signals import SignalKind


class Tally(Model):
    """Counts pairs of a message and a kind, so several marks of one kind in a message are one."""

    right: int = 0
    wrong: int = 0
    missed: int = 0
    ordinary: int = 0
    """Messages with no expected signal."""
    ordinary_marked: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def precision(self) -> float | None:
        return self.right / (self.right + self.wrong) if self.right + self.wrong else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def recall(self) -> float | None:
        return self.right / (self.right + self.missed) if self.right + self.missed else None


class Mistake(Model):
    row: int
    outcome: Literal["wrong", "missed"]
    kind: SignalKind
    quote: str
    """The reader's quotation, or the whole message if it gave none."""


class Score(Model):
    readers: dict[str, int]
    """How many messages each name in `Marks.reader` answered for. A fallback shows as a second name."""
    messages: int
    overall: Tally
    languages: dict[str, Tally]
    kinds: dict[SignalKind, Tally]
    mistakes: tuple[Mistake, ...]


def score(reader: TextReader, messages: Iterable[Labelled]) -> Score:
    readers: Counter[str] = Counter()
    languages: defaultdict[str, Counter[str]] = defaultdict(Counter)
    kinds: dict[SignalKind, Counter[str]] = {kind: Counter() for kind in SignalKind}
    mistakes: list[Mistake] = []
    for message in messages:
        marks = reader.read(message.text, message.party)
        readers[marks.reader] += 1
        found = {s.kind: s.quote for s in reversed(marks.signals) if s.kind not in message.unsure}
        expected = message.expected - message.unsure
        language = languages[message.language]
        for kind in sorted({*found, *expected}):
            outcome: Literal["right", "wrong", "missed"] = (
                "missed" if kind not in found else "right" if kind in expected else "wrong"
            )
            language[outcome] += 1
            kinds[kind][outcome] += 1
            if outcome != "right":
                quote = found.get(kind, message.text)
                mistakes.append(Mistake(row=message.row, outcome=outcome, kind=kind, quote=quote))
        if not message.expected:
            language.update(ordinary=1, ordinary_marked=int(bool(found)))
            for kind in set(SignalKind) - message.unsure:
                kinds[kind].update(ordinary=1, ordinary_marked=int(kind in found))
    return Score(
        readers=readers,
        messages=readers.total(),
        overall=Tally(**sum(languages.values(), Counter[str]())),
        languages={name: Tally(**counts) for name, counts in sorted(languages.items())},
        kinds={kind: Tally(**counts) for kind, counts in kinds.items()},
        mistakes=tuple(mistakes),
    )
