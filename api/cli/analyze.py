"""Analysing a folder of evidence, and mailing its briefing."""

import shutil
import time
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from adapters.contracts.extract import propose_terms
from adapters.folders import Listing, load_folder, require_writable, write_files
from adapters.reports import outputs
from api.cli.arguments import Parsers, add_encoding, as_of, runs, zone
from api.cli.ledger import operator_call
from api.cli.running import note, say, say_json
from api.demo import EXAMPLE
from api.settings import Settings
from application.analyze import Analysis, Folder, TakenFile, analyze_folder
from application.delivery.outbox import delivery_job
from application.delivery.ports import BriefingWriter, MailSender
from application.jobs import Worker
from application.ledger.use_cases import Call
from application.notifications.briefings import (
    NotificationView,
    get_notification,
    mail_analysis,
    staff_addresses,
)
from application.readers.ports import FileKind, ReadOptions
from domain.delivery.channels import Channel
from domain.delivery.outgoing import DeliveryStatus
from domain.model import ERASED, storable
from domain.notifications import Notification
from projections.case_report import CaseReport


def register(parsers: Parsers) -> None:
    analyze = runs(parsers["analyze"], _analyze, json=True)
    analyze.add_argument("folder", type=Path, metavar="FOLDER")
    analyze.add_argument(
        "--case", metavar="KEY", help="the folder's name by default; the same key continues a case"
    )
    analyze.add_argument(
        "--account", metavar="NAME", help="whose complaint it is, if the folder does not say"
    )
    analyze.add_argument(
        "--as-of", type=as_of, metavar="TIME", help="when to read the SLA clocks (default: now)"
    )
    analyze.add_argument("--out", type=Path, metavar="DIR", help="where the outputs go (default: output/KEY)")
    analyze.add_argument(
        "--timezone", type=zone, metavar="TZ", help="for times with no zone (default: the contract's)"
    )
    analyze.add_argument("--date-order", choices=["dmy", "mdy"], help="for dates such as 03/04/2026")
    add_encoding(analyze)
    analyze.add_argument(
        "--notify",
        action="append",
        default=[],
        metavar="EMAIL",
        help="mail the briefing to this member of staff",
    )

    example = runs(parsers["example"], _copy_example)
    example.add_argument("folder", type=Path, metavar="FOLDER")


def _copy_example(options: Namespace) -> None:
    shutil.copytree(EXAMPLE, options.folder)
    say(f"Wrote {options.folder / 'day1'} and {options.folder / 'day2'}.")


PROPOSAL_FILE = "contract_terms.proposed.yaml"

# A fault in any other kind of file leaves the figures as they are.
_FIGURES_COME_FROM = {FileKind.TABLE, FileKind.TERMS, FileKind.GUIDANCE}
_REMARKS_SHOWN = 20


def _analyze(options: Namespace) -> int:
    key = (options.case or storable(options.folder.resolve().name)).strip()
    out, settings = options.out or Path("output", key), Settings()
    require_writable(out)
    # Outputs and the ledger may lie inside the folder, and are no evidence.
    listing = load_folder(options.folder, [out, out / PROPOSAL_FILE, settings.home], [outputs.is_output])
    read_options = ReadOptions(
        timezone=options.timezone, date_order=options.date_order, encoding=options.encoding
    )
    folder = Folder(listing.files, key, options.account, read_options)

    with operator_call(settings) as call:
        recipients = staff_addresses(call, options.notify)
        analysis = analyze_folder(call, folder, options.as_of, lambda name: note(f"Reading {name}"))
        sender, to = settings.mail_from or outputs.SENDER, ", ".join(recipients) or None
        files = outputs.render_outputs(analysis.report, sender=sender, to=to) | _proposal(analysis)
        write_files(out, files)
        notified = _notify(call, analysis.report, recipients)

    is_sound = _name_faults(listing, analysis)
    for remark in analysis.taken.remarks:
        note(remark)
    if options.json:
        say_json(
            dict(analysis.report) | {"outputs": [str(out / name) for name in files], "notified": notified}
        )
    else:
        say("\n".join([_summary(analysis, out, list(files)), *(one.message for one in notified)]))
    return 0 if is_sound and not any(one.failed for one in notified) else 1


def _proposal(analysis: Analysis) -> dict[str, bytes]:
    """The terms found in a contract, for a manager to check, while none are confirmed."""
    files = (file.evidence for file in analysis.taken.files if not analysis.has_confirmed_terms)
    contracts = [file for file in files if file.kind == FileKind.CONTRACT and ERASED not in file.pages]
    return {PROPOSAL_FILE: propose_terms(contracts[0].pages).as_yaml().encode()} if contracts else {}


def _name_faults(listing: Listing, analysis: Analysis) -> bool:
    """Says on standard error what was not read, and gives whether the figures stand regardless."""
    for name, cause in listing.left_out.items():
        note(f"{name}: not stored: {cause}")
    for file in analysis.taken.files:
        evidence = file.evidence
        if evidence.sha256 == ERASED:
            note(f"{file.name}: not kept, because it holds an erased customer's data")
        if evidence.unread:
            note(f"{file.name}: stored, but unread: {evidence.unread}")
        # A warning may be about another case that the file was read into.
        remarks = [*evidence.rejections, *(evidence.warnings if file.is_new else ())]
        for remark in remarks[:_REMARKS_SHOWN]:
            note(f"{file.name}: {remark}")
        if remarks[_REMARKS_SHOWN:]:
            note(f"{file.name}: and {len(remarks) - _REMARKS_SHOWN:,} more")
    return not listing.left_out and not any(map(_spoils_figures, analysis.taken.files))


def _spoils_figures(file: TakenFile) -> bool:
    return bool(file.evidence.rejections) or (file.malformed and file.evidence.kind in _FIGURES_COME_FROM)


def _summary(analysis: Analysis, out: Path, names: list[str]) -> str:
    lines = [outputs.summary_text(analysis.report), ""]
    for file in analysis.taken.files:
        lines += [f"{file.name}: {line}" for line in file.evidence.columns if file.is_new and line != ERASED]
    if not analysis.taken.changed:
        lines.append("Nothing in this folder was new, so nothing was recorded.")
    lines.append(f"Wrote to {out}: {', '.join(names)}")
    if PROPOSAL_FILE in names:
        lines.append(
            f"To confirm the terms, check {PROPOSAL_FILE}, put it in the folder, and run this again."
        )
    return "\n".join(lines)


_POLLS, _POLL_SECONDS = 30, 0.1


@dataclass(frozen=True)
class Notified:
    to: str
    status: DeliveryStatus
    is_repeat: bool
    message: str

    @property
    def failed(self) -> bool:
        return self.status is DeliveryStatus.FAILED


def _notify(call: Call, report: CaseReport, recipients: Sequence[str]) -> list[Notified]:
    """Queues the briefing, and tries to send it now. What customers are owed is left to the worker."""
    if not recipients:
        return []
    ports, case = call.ledger.ports, str(report.case_id)
    mailed = [mail_analysis(call, report, to, ports[BriefingWriter]) for to in recipients]
    had_it = [get_notification(call, case, one.id).status is DeliveryStatus.SENT for one in mailed]
    Worker(call.ledger).drain([delivery_job(Notification, Channel.EMAIL)])
    results = []
    for one, was_sent in zip(mailed, had_it, strict=True):
        for _ in range(_POLLS):
            # A running server's worker may have taken the job first.
            if (view := get_notification(call, case, one.id)).status is not DeliveryStatus.SENDING:
                break
            time.sleep(_POLL_SECONDS)
        message = _told(view, one.is_repeat and was_sent, MailSender in ports)
        results.append(Notified(view.to, view.status, one.is_repeat, message))
    return results


def _told(view: NotificationView, had_it: bool, has_mail: bool) -> str:
    if had_it:
        return f"No briefing was sent: {view.to} has the latest one already."
    later = "`caseledger serve` or `caseledger worker`"
    match view.status:
        case DeliveryStatus.SENT:
            return f"The briefing was sent to {view.to}."
        case DeliveryStatus.FAILED:
            return f"The briefing could not be sent to {view.to} ({view.cause})."
        case DeliveryStatus.OUTCOME_UNKNOWN | DeliveryStatus.SENDING:
            return f"The briefing may not have reached {view.to}: the mail server has not confirmed it."
    why = f" ({view.cause})" if view.cause else ""
    when = f"{later} will try again" if has_mail else f"{later} sends it once CASELEDGER_SMTP_URL is set"
    return f"The briefing for {view.to} is queued, not sent{why}; {when}."
