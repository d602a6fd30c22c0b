"""What the readers of tables and of sentences have in common."""

import re
from dataclasses import dataclass
from decimal import Decimal

from adapters.contracts.quantities import Duration, durations
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import (
    ASPIRATION,
    BUSINESS_TIME,
    ROUND_THE_CLOCK,
    Mention,
    metrics,
    priorities,
    words,
)
from domain.text import count_words

_DESCRIBES = words(
    r"(?:more than|longer than|over|exceed\w*|for|lasting|at least|after|>|超过|持续|[x×*]) ?$"
)
UNIT_IN_HEADING = words(
    r"(?:\(|\bin )((?:business |working )?(?:minutes|mins|hours|hrs|days)|分钟|小时|工作日)"
)
_OTHER_WORK = words(
    r"\bpatch|vulnerab|backup|disaster|\bR[TP]O\b|latency|\b(?:API|page|server|query) (?:load|respon)|privacy"
    r"|data (?:subject|protection|breach)|^(?:support |incident )?escalation"
    r"|^(?:\w+ )?maintenance(?! (?:and|&))"
)
_STARTS_THE_CLOCK = words(
    r"\b(?:of|from|after|following) (?:\w+ ){0,3}(?:receipt|receiv|report|submi|noti|creat|logg|open"
    r"|request)\w*"
)
_IDLE_WORDS = words(
    r"\b(?:an?|the|and|or|of|in|on|at|to|for|by|is|be|will|we|within|under|up|less|than|not?|later|more|least"
    r"|max(?:imum)?|once|every|each|per|sooner|faster|immediate(?:ly)?|event|exceed|times?|first|initial"
    r"|status|target(?:ed)?|guaranteed|sla|commercially|during|normal|regular|standard|business|working|hours"
    r"|days?|week(?:days)?|x|[ap]m|(?:mon|sun)(?:day)?\W+(?:to |through )?(?:fri|thu)\w*|via|with|email"
    r"|ticket|portal|slack|support|priority|dedicated|communication|issues?|all|others?"
    r"|utc|gmt|ces?t|[ep]s?t)\b"
)


@dataclass(frozen=True)
class Reading:
    """One time that the contract gives for a clock. `duration` is None where it could not be told."""

    source: Passage
    metric: str
    priority: str | None
    duration: Duration | None
    in_business_time: bool | None = None
    binding: bool = True
    plan: str | None = None
    for_the_rest: bool = False
    share: Decimal | None = None
    """Of the tickets, in percent, if the time is not for each."""


def counts_business_time(*texts: str) -> bool | None:
    """What the first text that speaks of it says about when the clock runs."""
    for text in texts:
        if ROUND_THE_CLOCK.search(text):
            return False
        if BUSINESS_TIME.search(text):
            return True
    return None


def is_other_work(passage: Passage, label: str = "") -> bool:
    """Whether its times are for something else than tickets, such as patches or backups."""
    return any(_OTHER_WORK.search(text) for text in (label, *passage.headings[-1:], *passage.header[:1]))


def says_only_a_time(cell: str) -> bool:
    """Whether every word is understood. Any other might be a condition, which a target cannot hold."""
    times, rest = allowances(cell), list(cell)
    known_parts: list[Duration | Mention] = [*times, *metrics(cell), *priorities(cell)]
    for each in known_parts:
        rest[each.start : each.end] = " " * (each.end - each.start)
    text = "".join(rest)
    if len(times) == 1 and times[0].business and ROUND_THE_CLOCK.search(text):
        return False
    for known in (ASPIRATION, ROUND_THE_CLOCK, _STARTS_THE_CLOCK):
        text = known.sub(" ", text)
    return count_words(text) <= 12 and not re.search(r"(?i)\b[a-z]+\b|%", _IDLE_WORDS.sub("", text))


def allowances(text: str) -> list[Duration]:
    """The lengths of time in a text, without those that describe an outage or opening hours."""
    return [
        duration
        for duration in durations(text)
        if not re.match(r" (?:a|per|each) (?:day|week|year)| ?/ ?day", text[duration.end : duration.end + 12])
        and (
            not _DESCRIBES.search(before := text[max(0, duration.start - 30) : duration.start])
            or re.search(r"(?i)(?:\bnot?\b[a-z ]{1,18}|不得?超过 ?)$", before)
        )
    ]
