"""What the readers of tables and of sentences have in common."""

import re
from dataclasses import dataclass
from decimal import Decimal

from adapters.contracts.fields import Field
from adapters.contracts.gate import BUSINESS_TIME, ROUND_THE_CLOCK
from adapters.contracts.quantities import Duration, durations
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import words

_DESCRIBES = words(
    r"(?:more than|longer than|over|exceed\w*|for|lasting|at least|after|>|超过|持续|[x×*]) ?$"
)
UNIT_IN_HEADING = words(
    r"(?:\(|\bin )((?:business |working )?(?:minutes|mins|hours|hrs|days)|分钟|小时|工作日)"
)


@dataclass(frozen=True)
class Reading:
    """One time that the contract gives for a clock. `duration` is None where it could not be told."""

    field: Field
    metric: str
    priority: str | None
    duration: Duration | None
    in_business_time: bool | None = None
    binding: bool = True
    for_the_rest: bool = False
    on_weekdays: bool = False
    """Its clock runs day and night from Monday to Friday."""
    share: Decimal | None = None
    """Of the tickets, in percent, if the time is not for each."""

    @property
    def within(self) -> str | None:
        """Plain days on a clock that stops may be working days, or days of the calendar."""
        time = self.duration
        if not time or (self.in_business_time and time.unit in ("day", "week") and not time.business):
            return None
        return time.within

    @property
    def source(self) -> Passage:
        return self.field.passage

    @property
    def captioned(self) -> tuple[str, str] | None:
        """Its clock, and the label or caption that names that clock for this time alone."""
        near = self.field.labels or [
            one for one in self.field.above[:1] if one.text not in self.source.marked
        ]
        return (self.metric, near[0].text) if near else None

    @property
    def section(self) -> tuple[str | None, ...]:
        return self.source.clause, *self.source.headings


def counts_business_time(*texts: str) -> bool | None:
    """What the first text that speaks of it says about when the clock runs."""
    for text in texts:
        if ROUND_THE_CLOCK.search(text):
            return False
        if BUSINESS_TIME.search(text):
            return True
    return None


def allowances(text: str) -> list[Duration]:
    """The lengths of time in a text, without those that describe an outage or opening hours."""
    return [
        duration
        for duration in durations(text)
        if not re.match(r" (?:a|per|each) (?:day|week|year)| ?/ ?day", text[duration.end : duration.end + 12])
        and " or more" not in text[duration.start : duration.end]
        and (
            not _DESCRIBES.search(before := text[max(0, duration.start - 30) : duration.start])
            or re.search(r"(?i)(?:\bnot?\b[a-z ]{1,18}|不得?超过 ?)$", before)
        )
    ]
