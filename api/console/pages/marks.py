"""What is marked in a case's texts, for people to confirm, remove and add to."""

from uuid import UUID

from fastapi import Response

from adapters.reports.corrections import CORRECTIONS_FILE, corrections_csv
from api.console.addresses import action, page
from api.console.visits import Screen, Visit, go_to
from api.console.wording import label
from api.rest.bodies import download
from application.cases.listing import get_case
from application.findings import marking
from application.findings.corrections import list_corrections
from application.ledger.use_cases import Reason
from domain.signals import SUBJECTS, CueKind, SignalKind

_MARKS = "/cases/{case}/marks"
_SOURCE = _MARKS + "/in/{source_id:uuid}"

# One list in place of two fields, of which the second would depend on the first.
_CHOICES = [
    *((kind.value, label(kind)) for kind in (*SignalKind, *CueKind)),
    *(
        (f"{kind}:{subject}", f"{label(kind)}: {label(subject)}")
        for kind in ("demand", SignalKind.SALES_PROMISE, SignalKind.SOCIAL_MEDIA)
        for subject in SUBJECTS[kind]
    ),
]


@page(_MARKS, marking.list_texts)
def marks_page(visit: Visit, case: str, source_id: UUID | None = None) -> Screen:
    about = str(source_id or visit.asked("about"))
    texts = marking.list_texts(visit.call, case, visit.window, about)
    return Screen(
        "case/marks.html", case=get_case(visit.call, case), texts=texts, about=about, kinds=_CHOICES
    )


@action(_SOURCE + "/{page}/add", marking.add_mark, marks_page)
def add_mark(visit: Visit, case: str, source_id: UUID) -> Response:
    kind, _, subject = visit.sent["kind"].partition(":")
    mark = visit.sent.parse(marking.NewMark, source_id=source_id, kind=kind, subject=subject or None)
    marking.add_mark(visit.call, case, mark)
    return go_to("marks_page", case=case, about=source_id, done="recorded")


@action(_SOURCE + "/{mark_id:uuid}/confirm", marking.confirm_mark, marks_page)
def confirm_mark(visit: Visit, case: str, source_id: UUID, mark_id: UUID) -> Response:
    marking.confirm_mark(visit.call, case, mark_id)
    return go_to("marks_page", case=case, about=source_id, done="recorded")


@action(_SOURCE + "/{mark_id:uuid}/remove", marking.remove_mark, marks_page)
def remove_mark(visit: Visit, case: str, source_id: UUID, mark_id: UUID) -> Response:
    marking.remove_mark(visit.call, case, mark_id, visit.sent.parse(Reason))
    return go_to("marks_page", case=case, about=source_id, done="corrected")


@page("/corrections.csv", list_corrections)
def download_corrections(visit: Visit) -> Response:
    return download(corrections_csv(list_corrections(visit.call)), CORRECTIONS_FILE, "text/csv")
