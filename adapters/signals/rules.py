"""Rules that compose concepts: a trigger, what must stand with it, and the scope of negation and doubt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from adapters.signals.phrases import phrases
from adapters.signals.sentences import Sentence
from domain.signals import CueKind, Party, SignalKind

CUSTOMER = frozenset({Party.CUSTOMER, None})
STAFF = frozenset(Party) - {Party.CUSTOMER}
ANYONE = STAFF | CUSTOMER
_LEGAL = frozenset[Party | None]({Party.LEGAL})
_NEGATION_REACH = 45
_CHINESE_NEGATION_REACH = 10


@dataclass(frozen=True)
class Rule:
    trigger: str
    speakers: frozenset[Party | None]
    needs: str = ""
    """Concepts that the sentence must also hold. `a|b` is either."""
    nearby: str = ""
    """Like `needs`, but the sentences around it count too."""
    unless: str = ""
    asserted: bool = False
    """The trigger must be stated, as opposed to asked about or supposed."""
    certain: bool = False
    """The trigger must not be hedged."""
    negatable: bool = True
    own: bool = False
    """The writer must be the trigger's subject."""
    direct: bool = False
    """The trigger must not be retold, as in "I told them that I will leave"."""

    def fires(self, sentence: Sentence, around: Sequence[Sentence]) -> bool:
        return (
            any(self._stands(sentence, match) for match in sentence.find(self.trigger))
            and all(sentence.has(*need.split("|")) for need in self.needs.split())
            and not sentence.has(*self.unless.split())
            and all(any(s.has(*need.split("|")) for s in around) for need in self.nearby.split())
        )

    def _stands(self, sentence: Sentence, match: re.Match[str]) -> bool:
        if self.negatable and is_negated(sentence, match):
            return False
        if self.own and not phrases("own_subject", False).search(sentence.plain[: match.start()]):
            return False
        if self.direct and _in_clause("retelling", sentence, match):
            return False
        if self.asserted and (sentence.is_question or _in_clause("condition", sentence, match)):
            return False
        return not (self.certain and any(hedge.start() < match.end() for hedge in sentence.find("hedge")))


def is_negated(sentence: Sentence, match: re.Match[str]) -> bool:
    """A negation reaches to the end of its clause, but not from a condition: "if not fixed we leave"."""
    start = _clause_start(sentence, match)
    reach = _CHINESE_NEGATION_REACH if sentence.chinese else _NEGATION_REACH
    for negation in sentence.find("negation"):
        if max(start, match.start() - reach) <= negation.start() < match.start():
            between = sentence.plain[negation.end() : match.start()]
            governs = phrases("denial", sentence.chinese).match(sentence.plain, negation.start())
            if governs or not phrases("new_clause", sentence.chinese).search(between):
                return not _in_clause("condition", sentence, negation)
    return False


def _clause_start(sentence: Sentence, match: re.Match[str]) -> int:
    return max((t.end() for t in sentence.find("turn") if t.end() <= match.start()), default=0)


def _in_clause(concept: str, sentence: Sentence, match: re.Match[str]) -> bool:
    start = _clause_start(sentence, match)
    return any(start <= found.start() <= match.start() for found in sentence.find(concept))


def any_fires(rules: Sequence[Rule], sentences: Sequence[Sentence], party: Party | None) -> bool:
    return any(party in rule.speakers and rule.fires(s, sentences) for rule in rules for s in sentences)


# Hints for the model. Their words also turn up in messages that carry no signal.
SIGNAL_RULES: dict[SignalKind, tuple[Rule, ...]] = {
    SignalKind.SARCASM: (
        Rule("praise", CUSTOMER, nearby="trouble", unless="concession relief request"),
        Rule("irony", CUSTOMER, unless="relief"),
    ),
    SignalKind.CHURN_THREAT: (
        Rule("leaving", CUSTOMER),
        Rule("leaving", STAFF, needs="about_customer|note_style", unless="how_to"),
    ),
    SignalKind.LEGAL_THREAT: (
        Rule("legal_step", CUSTOMER),
        Rule("legal_step", STAFF, needs="about_customer|note_style", asserted=True),
    ),
    SignalKind.SOCIAL_MEDIA: (
        Rule("publishing", CUSTOMER, needs="platform|audience"),
        Rule("exposing", CUSTOMER),
        Rule("publishing", STAFF, needs="platform about_customer", asserted=True),
        Rule("exposing", STAFF, asserted=True),
    ),
    SignalKind.BLAME_SHIFT: (
        Rule("blaming", STAFF, asserted=True),
        Rule("not_ours", STAFF, asserted=True),
        Rule("reproach", STAFF),
    ),
    SignalKind.BUG_CONFIRMED: (
        Rule("bug", STAFF, needs="confirming", asserted=True, certain=True),
        Rule("our_bug", STAFF, asserted=True, certain=True),
    ),
    SignalKind.SALES_PROMISE: (
        Rule("promising", ANYONE, needs="seller", asserted=True),
        Rule("promised_to_us", CUSTOMER, nearby="offer", asserted=True),
        Rule("own_promise", frozenset({Party.SALES}), nearby="offer"),
    ),
    SignalKind.EXPANSION_INTENT: (
        Rule("buying_more", CUSTOMER),
        Rule("buying_more", STAFF, needs="about_customer|note_style|budget"),
        Rule("new_site", CUSTOMER, needs="buying", unless="trouble"),
    ),
}

CUE_RULES: dict[CueKind, tuple[Rule, ...]] = {
    CueKind.BUG_DENIED: (Rule("bug_denial", STAFF, asserted=True),),
    CueKind.FIX_CLAIMED: (Rule("fix_claim", STAFF, asserted=True),),
    CueKind.RECURRENCE: (Rule("recurrence", ANYONE, asserted=True),),
    CueKind.COMPLAINT: (Rule("complaining", frozenset({Party.CUSTOMER})),),
    CueKind.RULING_SUGGESTED: (
        Rule("ruling", STAFF | {None}, asserted=True),
        # From legal, "no credit is owed" is as much a ruling as its opposite.
        Rule("ruling", _LEGAL, asserted=True, negatable=False),
        Rule("legal_view", _LEGAL, asserted=True, negatable=False),
    ),
}
