"""Finds signals: one logistic regression for each kind, over the passages that the kind's gate admits."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, pairwise
from pathlib import Path

from adapters.signals.phrases import family
from adapters.signals.rules import CUSTOMER, SIGNAL_RULES, STAFF, Rule, is_negated
from adapters.signals.sentences import Sentence
from domain.signals import Party, SignalKind

_TOKEN = re.compile(r"[a-z]+|\d+|[^\sa-z\d]")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|ly|e|s)$")
_SHAPES = ("negation", "condition", "hedge", "request", "concession", "about_customer", "irony", "relief")

_SALES = frozenset({Party.SALES})
_BY_SALES = "class.seller|promised_to_us"
_REPORTED = "about_customer|note_style"
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# These are log-odds. The threshold is below even because the gates have turned most passages away.
THRESHOLD = -0.8
_RULE_BONUS = 1.5
_DOUBT_PENALTY = 2.0
_CAUTION = {SignalKind.SARCASM: 0.5}  # sincere praise is far commoner in real mail than in training
_SHORT_MESSAGE = 3
Weights = Mapping[str, Mapping[str, float]]


class Passage:
    """One sentence, or a few in a row, and who wrote them."""

    def __init__(self, text: Sequence[Sentence], span: range, party: Party | None) -> None:
        self.sentences = text[span.start : span.stop]
        self.around = text[max(0, span.start - 1) : span.stop + 1]
        self.party = party

    @cached_property
    def features(self) -> dict[str, float]:
        """Classes and rules count for more than words, so that training leans on what carries over."""
        classes = sorted(
            {name for sentence in self.sentences for name in _classes(sentence)}
            | {"customer" if self.party in CUSTOMER else "sales" if self.party is Party.SALES else "staff"}
        )
        return {
            "@always": 2.0,
            **{word: 1.0 for sentence in self.sentences for word in _words(sentence)},
            **{f"@{name}": 2.0 for name in classes},
            **{f"@{one}+{other}": 0.5 for one, other in combinations(classes, 2)},
            **{f"@rule:{kind}": 2.5 for kind in self.ruled},
        }

    @cached_property
    def ruled(self) -> list[SignalKind]:
        return [
            kind
            for kind, rules in SIGNAL_RULES.items()
            if any(
                self.party in r.speakers and r.fires(s, self.sentences) for r in rules for s in self.sentences
            )
        ]


def _words(sentence: Sentence) -> list[str]:
    tokens = ["0" if token.isdigit() else _ENDING.sub("", token) for token in _TOKEN.findall(sentence.plain)]
    return [*tokens, *(f"{one} {other}" for one, other in pairwise(["^", *tokens, "$"]))]


def _classes(sentence: Sentence) -> set[str]:
    classes = {name for name in _SHAPES if sentence.has(name)}
    for name in family("class"):
        for match in sentence.find(f"class.{name}"):
            classes.add(f"not_{name}" if is_negated(sentence, match) else name)
    return classes | {"question"} if sentence.is_question else classes


@dataclass(frozen=True)
class Gate:
    """What must hold before a passage can carry a signal, however high the model scores it."""

    rules: tuple[Rule, ...]
    """One of these must fire in the passage."""
    veto: str = ""
    """Concepts that take the meaning away."""
    denied: str = ""
    """A concept that closes the gate if it is there only in the negative: "we will not cancel"."""

    doubt: str = ""
    """Concepts that count against the signal, in the passage or beside it, as a veto beside it does."""

    def is_doubted(self, around: Sequence[Sentence]) -> bool:
        return any(sentence.has(*self.veto.split(), *self.doubt.split()) for sentence in around)

    def admits(self, passage: Sequence[Sentence], party: Party | None) -> bool:
        if not any(party in r.speakers and r.fires(s, passage) for r in self.rules for s in passage):
            return False
        vetoes = [*self.veto.split(), *(["boilerplate"] if party is None else [])]
        if any(sentence.has(*vetoes) for sentence in passage):
            return False
        negated = [
            is_negated(s, match) for name in self.denied.split() for s in passage for match in s.find(name)
        ]
        return not negated or not all(negated) or any(sentence.has("resolve") for sentence in passage)


GATES = {
    SignalKind.SARCASM: Gate(
        (Rule("approval", CUSTOMER, nearby="contradiction", negatable=False),),
        doubt="relief concession class.plain_anger",
    ),
    SignalKind.CHURN_THREAT: Gate(
        (
            Rule("parting", CUSTOMER, nearby="discontent", negatable=False),
            Rule("leaving", STAFF, needs=_REPORTED, unless="how_to"),
        ),
        veto="not_churn",
        denied="leaving",
    ),
    SignalKind.LEGAL_THREAT: Gate(
        (
            Rule("class.law", CUSTOMER),
            Rule("legal_step", CUSTOMER),
            Rule("legal_step", STAFF, needs=_REPORTED, asserted=True),
        ),
        veto="not_legal",
        denied="legal_step",
    ),
    SignalKind.SOCIAL_MEDIA: Gate(
        (Rule("publicity", CUSTOMER), Rule("publicity", STAFF, asserted=True)),
        veto="not_exposure",
        denied="publishing exposing",
    ),
    SignalKind.BLAME_SHIFT: Gate(
        (
            Rule(
                "fault_finding", STAFF, nearby="class.them|blaming|not_ours", unless="how_to", asserted=True
            ),
            Rule("reproach", STAFF),
        ),
        veto="retraction",
        denied="blaming",
        doubt="request our_bug",
    ),
    SignalKind.BUG_CONFIRMED: Gate(
        (Rule("software_fault", STAFF, asserted=True, certain=True),),
        veto="not_confirmed bug_denial",
        denied="bug",
        doubt="blaming not_ours fix_claim",
    ),
    SignalKind.SALES_PROMISE: Gate(
        (
            Rule("undertaking", CUSTOMER, nearby=_BY_SALES, unless="supposing own_sales"),
            Rule("undertaking", STAFF, nearby=_BY_SALES, unless="supposing"),
            Rule("undertaking", _SALES),
            Rule("offer", _SALES),
        ),
        veto="not_promise",
    ),
    SignalKind.EXPANSION_INTENT: Gate(
        (Rule("growth", CUSTOMER), Rule("growth", STAFF, nearby=f"{_REPORTED}|class.purchase")),
        veto="not_expansion",
        doubt="leaving class.plain_anger",
        denied="buying_more",
    ),
}


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights


def score(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in features.items() if name in weights)


def confidence(kind: SignalKind, passage: Passage, weights: Weights) -> float:
    """The rules know words that training never met, so they get a say beyond their learnt weight."""
    bonus = _RULE_BONUS if kind in passage.ruled else 0.0
    penalty = _DOUBT_PENALTY if GATES[kind].is_doubted(passage.around) else 0.0
    return score(weights[kind], passage.features) + bonus - penalty - _CAUTION.get(kind, 0.0)


def passages(sentences: Sequence[Sentence], party: Party | None) -> dict[range, Passage]:
    """Each sentence and each pair; a short message is also read whole."""
    spans = [range(start, start + size) for size in (1, 2) for start in range(len(sentences) - size + 1)]
    if len(sentences) == _SHORT_MESSAGE:
        spans.append(range(_SHORT_MESSAGE))
    return {span: Passage(sentences, span, party) for span in spans}


def signalled(
    candidates: Mapping[range, Passage], weights: Weights, limit: int = 1
) -> Iterator[tuple[SignalKind, Passage]]:
    """The shortest passages that carry each kind, in the text's order and without overlap."""
    length = max((span.stop for span in candidates), default=0)
    # A long text gives more chances to be wrong, so each of its passages must be surer.
    threshold = THRESHOLD + min(2.0, math.log(max(1.0, length / _SHORT_MESSAGE)))
    for kind, gate in GATES.items():
        taken: set[int] = set()
        found: list[range] = []
        for span, passage in candidates.items():
            if (
                taken.isdisjoint(span)
                and gate.admits(passage.sentences, passage.party)
                and confidence(kind, passage, weights) > threshold
            ):
                taken.update(span)
                found.append(span)
                if len(found) == limit:
                    break
        yield from ((kind, candidates[span]) for span in sorted(found, key=lambda span: span.start))
