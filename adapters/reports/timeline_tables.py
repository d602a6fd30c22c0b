"""A case's whole timeline, with the story apart from the filing."""

from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID

from adapters.reports.markdown import table
from domain.moments import instant, show_moment
from projections.timeline import TimelineItem

_FILING = (
    "evidence.",
    "account.opened",
    "account.contact",
    "message.read",
    "message.linked",
    "case.assessed",
)
_WORDING = {"issue", "resolution"}


def timeline_tables(items: Sequence[TimelineItem]) -> Iterator[str]:
    files = {item.stream: item.data["name"] for item in items if item.type == "evidence.stored"}
    story = sorted(
        (i for i in items if not _is_filing(i)), key=lambda i: (instant(i.occurred_at), i.position)
    )
    yield "A fact that states no time of its own stands at the time when it was recorded."
    yield _table(story, files)
    if filing := [item for item in items if _is_filing(item)]:
        yield "### Files and record-keeping"
        yield _table(filing, files)


def _is_filing(item: TimelineItem) -> bool:
    if item.type == "case.ticket_revised":
        return _WORDING.issuperset(item.data["changed"])
    return item.type.startswith(_FILING)


def _table(items: Sequence[TimelineItem], files: Mapping[UUID, str]) -> str:
    rows = (
        (
            show_moment(i.occurred_at),
            _what(i, files),
            f"{i.actor.name or i.actor.role}{i.actor.provenance}",
            i.position,
        )
        for i in items
    )
    return table(("When", "What", "Recorded by", "Position"), rows)


def _what(item: TimelineItem, files: Mapping[UUID, str]) -> str:
    if item.type == "case.ticket_logged":
        hours = item.data["response_time_h"]
        facts = (hours and f"answered in {hours} h", item.data["resolution"], item.data["status"])
        known = "; ".join(filter(None, facts))
        return f"{item.summary} ({known})" if known else item.summary
    if item.stream in files and item.type != "evidence.stored":
        return f"{files[item.stream]}: {item.summary.partition(': ')[0]}"
    return item.summary
