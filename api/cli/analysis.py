"""Runs `caseledger analyze`."""

from argparse import Namespace
from pathlib import Path

from adapters.contracts.extract import propose_terms
from adapters.folders import Listing, load_folder, require_writable, write_files
from adapters.reports import outputs
from api.cli.notifying import notify
from api.cli.running import note, operator_call, say, say_json
from api.settings import Settings
from application.intake.analysis import Analysis, analyze_folder
from application.intake.folder import Folder, TakenFile
from application.intake.ports import FileKind, ReadOptions
from application.notifications.briefings import staff_addresses
from domain.model import ERASED, storable

PROPOSAL_FILE = "contract_terms.proposed.yaml"

# A fault in any other kind of file leaves the figures as they are.
_FIGURES_COME_FROM = {FileKind.TABLE, FileKind.TERMS, FileKind.GUIDANCE}
_REMARKS_SHOWN = 20


def analyze(options: Namespace) -> int:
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
        notified = notify(call, analysis.report, recipients)

    is_sound = _name_faults(listing, analysis)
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
    if not analysis.taken.changed:
        lines.append("Nothing in this folder was new, so nothing was recorded.")
    lines.append(f"Wrote to {out}: {', '.join(names)}")
    if PROPOSAL_FILE in names:
        lines.append(
            f"To confirm the terms, check {PROPOSAL_FILE}, put it in the folder, and run this again."
        )
    return "\n".join(lines)
