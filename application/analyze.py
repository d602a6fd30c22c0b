"""Takes a folder of evidence into one case, and gives its report."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from uuid import UUID

from application.accounts.matching import (
    AmbiguousAccount,
    account_named,
    account_of,
    customer_called,
    customer_in,
    match_account,
    record_account,
    surviving,
)
from application.cases.gathering import gather_tickets
from application.cases.lookup import match_case
from application.cases.opening import start_case
from application.cases.reactions import flag_posts, posts_in
from application.erasure.reactions import SCREEN_FILE
from application.evidence.evidence import EvidenceView, evidence_view
from application.evidence.stated_files import (
    ContractOfAnotherAccount,
    given_at,
    names_of,
    require_same_account,
)
from application.evidence.storing import digest_of, stored_as
from application.evidence.taking import take_file
from application.findings.assessing import last_briefed_position, record_assessment
from application.jobs import Worker
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, Upserted, command, use_case
from application.readers.ports import File, FileContents, FileKind, FileReader, ReadOptions, Row
from application.readers.rows import AccountRow, MessageRow, ProductRow, TicketRow
from domain.accounts.account import Account
from domain.accounts.merging import AccountAbsorbed
from domain.accounts.sameness import Customer, distinct, is_same
from domain.actors import Role
from domain.cases.assessments import BRIEFING
from domain.cases.case import Case
from domain.evidence import Evidence
from domain.finance import account_link
from domain.names import as_id
from domain.refusals import InvalidInput
from domain.sla.terms import Terms
from projections.case_report import CaseReport, report_on
from projections.dossier import Dossier

_MAX_TITLE = 200
# What other facts rest on goes first: tickets need the products' names and the contract's zone.
_ORDER: tuple[FileKind | type[Row], ...] = (
    ProductRow,
    AccountRow,
    FileKind.TERMS,
    FileKind.CONTRACT,
    TicketRow,
)


@dataclass(frozen=True)
class Folder:
    files: Sequence[File]
    case_key: str
    account: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class TakenFile:
    name: str
    is_new: bool
    evidence: EvidenceView
    malformed: bool


@dataclass(frozen=True)
class TakenFolder:
    case_id: UUID
    files: Sequence[TakenFile]
    changed: bool
    """False for a run that recorded no event."""
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class _Read:
    file: File
    contents: FileContents

    @property
    def rows(self) -> list[Row]:
        return [numbered.value for numbered in self.contents.rows]

    @property
    def turn(self) -> tuple[int, float]:
        if self.contents.guidance:
            return len(_ORDER) + 1, max(map(given_at, self.contents.guidance))
        kinds = {self.contents.kind, *map(type, self.rows)}
        # Terms that start later amend the earlier ones.
        starts = ((self.contents.terms and self.contents.terms.terms.starts) or date.min).toordinal()
        return next((turn for turn, kind in enumerate(_ORDER) if kind in kinds), len(_ORDER)), starts


@use_case(Role.OPERATOR)
def take_folder(
    call: Call, folder: Folder, on_reading: Callable[[str], None] = lambda _: None
) -> TakenFolder:
    """Reads every file before it records anything, so a folder that is refused leaves no trace."""
    with call.ledger.reading(call.caller) as ledger:
        case = _continued(ledger, folder.case_key)
        unread = [file for file in folder.files if not _is_read_into(ledger, case, file)]
    readings = []
    for file in unread:
        on_reading(file.name)
        readings.append(_Read(file, call.ledger.ports[FileReader](file, folder.options)))
    readings.sort(key=lambda reading: reading.turn)

    opened = _open(call, folder, readings)
    with call.ledger.reading(call.caller) as ledger:
        account = ledger.get(Account, ledger.get(Case, opened.id).account_id)
        readings = [_warned_if_of_others(ledger, reading, account) for reading in readings]
    outcomes = {r.file.name: take_file(call, opened.id, r.file, r.contents).outcome for r in readings}
    gathered = _gather(call, opened.id)
    changed = {opened.outcome, gathered.outcome, *outcomes.values()} - {"unchanged"}
    if changed:
        _flag_posts_in_note(call, opened.id)
    with call.ledger.reading(call.caller) as ledger:
        filing = ledger.get(Case, opened.id).filing
        stored = [(file.name, stored_as(ledger, digest_of(file), filing)) for file in folder.files]
    files = [
        TakenFile(
            name, outcomes.get(name, "unchanged") != "unchanged", evidence_view(file), _is_malformed(file)
        )
        for name, file in stored
        if file
    ]
    return TakenFolder(opened.id, files, bool(changed), gathered.remarks)


def _warned_if_of_others(ledger: Reading, reading: _Read, account: Account) -> _Read:
    """A CRM row under another spelling takes the purchase channel, and so an exclusion, out of the case."""
    crm = [row for row in reading.rows if isinstance(row, AccountRow)]
    if not crm or any(_is_for(ledger, row, account) for row in crm):
        return reading
    warning = (
        f"No row is for {account.name!r}, so this case takes no purchase channel or note from the file. "
        "If a row is that customer's under another name, spell it alike or merge the two accounts."
    )
    return _Read(reading.file, replace(reading.contents, warnings=(*reading.contents.warnings, warning)))


def _is_for(ledger: Reading, row: AccountRow, account: Account) -> bool:
    with suppress(AmbiguousAccount):
        return account_of(ledger, customer_in(row)) is account
    return False


def _continued(ledger: Reading, key: str) -> Case | None:
    case = match_case(ledger, key)
    while case and case.merged_into:
        case = ledger.get(Case, case.merged_into)
    return case


def _is_read_into(ledger: Reading, case: Case | None, file: File) -> bool:
    evidence = stored_as(ledger, digest_of(file), case.filing) if case else None
    if case is None or evidence is None or evidence.reading is None or case.id not in evidence.links:
        return False
    merges = ledger.get(Account, case.account_id).entries(AccountAbsorbed)
    if (
        evidence.reading.event.kind == FileKind.TABLE
        and merges
        and merges[-1].position > evidence.reading.position
    ):
        # Its tickets may have gone to the duplicate.
        return False
    # An upload of the same terms or guidance was only a suggestion.
    return evidence.reading.event.kind not in {FileKind.TERMS, FileKind.GUIDANCE}


def _is_malformed(evidence: Evidence) -> bool:
    return evidence.unread is not None and evidence.unread.event.malformed


@command(Role.OPERATOR)
def _open(tx: Transaction, folder: Folder, readings: Sequence[_Read]) -> Upserted:
    case = _continued(tx, folder.case_key)
    crm = [row for reading in readings for row in reading.rows if isinstance(row, AccountRow)]
    if case is None:
        account = _account_for(tx, folder.account, crm) if folder.account else _named_by(tx, readings, crm)
    else:
        account = tx.get(Account, case.account_id)
        if folder.account and _account_for(tx, folder.account, crm) is not account:
            raise InvalidInput(
                f"case {case.key} is for {account.name!r}, not {folder.account!r}", "--account"
            )

    _require_one_version(tx, account, readings)
    own_rows = [row for row in crm if _is_for(tx, row, account)]
    names = [*names_of(account), *(name for row in own_rows for name in _names_in(row))]
    has_terms_file = any(reading.contents.kind is FileKind.TERMS for reading in readings)
    for reading in readings:
        is_extracted = reading.contents.kind is FileKind.CONTRACT
        if reading.contents.terms and not (is_extracted and has_terms_file):
            try:
                require_same_account(reading.contents.terms, names, is_extracted=is_extracted)
            except ContractOfAnotherAccount as error:
                # An erased account has no name left to compare, but is still found by its old one.
                if match_account(tx, reading.contents.terms.account) is account:
                    continue
                advice = "Nothing was recorded. Give this folder a --case of its own."
                raise ContractOfAnotherAccount(f"{error}. {advice}", reading.file.name) from None
    if case:
        return Upserted(id=case.id, outcome="unchanged")
    return Upserted(
        id=start_case(tx, account.id, _title(readings, account), folder.case_key).id, outcome="created"
    )


def _require_one_version(tx: Transaction, account: Account, readings: Sequence[_Read]) -> None:
    """Of two new versions of the terms that start on one day, nothing but a file's name would pick one."""
    first: dict[date | None, tuple[str, Terms]] = {}
    for reading in readings:
        stated = reading.contents.terms if reading.contents.kind is FileKind.TERMS else None
        if stated and stored_as(tx, digest_of(reading.file), [account_link(account.id)]) is None:
            name, terms = first.setdefault(stated.terms.starts, (reading.file.name, stated.terms))
            if terms != stated.terms:
                raise InvalidInput(
                    f"{name} and {reading.file.name} give different terms from the same day. "
                    "Nothing was recorded. Leave only the one that holds in the folder."
                )


def _named_by(tx: Transaction, readings: Sequence[_Read], crm: Sequence[AccountRow]) -> Account:
    contracts = (reading.contents.terms for reading in readings)
    if named := next((stated.account for stated in contracts if stated and stated.account), None):
        return _account_for(tx, named, crm)
    tickets = [row for reading in readings for row in reading.rows if isinstance(row, TicketRow)]
    written = dict.fromkeys(
        (row.account, row.account_external_id, row.account_contact) for row in tickets if row.account
    )
    names = distinct(map(customer_in, crm)) or distinct(customer_called(*named) for named in written)
    if len(names) == 1:
        return _account_in(tx, crm[0]) if crm else account_named(tx, *next(iter(written)))
    faults = [f"{r.file.name}: {r.contents.unread}" for r in readings if r.contents.malformed]
    faults += [f"{r.file.name}: row {x.row}: {x.reason}" for r in readings for x in r.contents.rejected[:3]]
    found = f"names {len(names)} accounts" if names else "names no account"
    raise InvalidInput("\n".join([f"The folder {found}. Say whose case it is with --account NAME.", *faults]))


def _account_for(tx: Transaction, reference: str, crm: Sequence[AccountRow]) -> Account:
    if (id := as_id(reference)) and tx.find(Account, id):
        return surviving(tx, id)
    wanted = customer_called(reference)
    rows = [row for row in crm if _is_called(row, reference, wanted)]
    if len(distinct(map(customer_in, rows))) > 1:
        fix = "Say whose case it is with --account, and their external id or mail address."
        raise AmbiguousAccount(f"Several customers in the folder are called {reference!r}. {fix}")
    return _account_in(tx, rows[0]) if rows else account_named(tx, reference)


def _is_called(row: AccountRow, reference: str, wanted: Customer) -> bool:
    is_id = reference.casefold() == (row.external_id or "").casefold()
    return is_id or is_same(wanted, replace(customer_in(row), aliases=row.aliases))


def _account_in(tx: Transaction, row: AccountRow) -> Account:
    """A new one is opened with its identifiers, so that no namesake's row joins it. Its facts come later."""
    known_by = AccountRow(**row.model_dump(include={"name", "kind", "external_id", "domains", "contacts"}))
    return account_of(tx, customer_in(row)) or record_account(tx, known_by)[0]


def _names_in(row: AccountRow) -> list[str]:
    return [row.name, *row.aliases, *filter(None, [row.external_id])]


def _title(readings: Sequence[_Read], account: Account) -> str:
    rows = [row for reading in readings for row in reading.rows]
    subjects = [row.subject for row in rows if isinstance(row, MessageRow) and not row.automatic]
    issues = [row.issue for row in rows if isinstance(row, TicketRow)]
    title = next(filter(None, [*subjects, *issues[::-1]]), f"Complaint from {account.name}")
    return " ".join(title.split())[:_MAX_TITLE]


class _Gathered(Upserted):
    remarks: list[str]


@command(Role.OPERATOR)
def _gather(tx: Transaction, case_id: UUID) -> _Gathered:
    before, remarks = tx.position, gather_tickets(tx, tx.get(Case, case_id))
    return _Gathered(id=case_id, outcome="updated" if tx.position > before else "unchanged", remarks=remarks)


@command(Role.OPERATOR)
def _flag_posts_in_note(tx: Transaction, case_id: UUID) -> Receipt:
    """The note may have been recorded before this case was opened."""
    for note in tx.get(Account, tx.get(Case, case_id).account_id).notes[-1:]:
        flag_posts(tx, [case_id], posts_in(note.event.marks), note.position)
    return Receipt(id=case_id)


@dataclass(frozen=True)
class Analysis:
    taken: TakenFolder
    report: CaseReport
    has_confirmed_terms: bool


@use_case(Role.OPERATOR)
def analyze_folder(
    call: Call, folder: Folder, as_of: datetime | None, on_reading: Callable[[str], None] = lambda _: None
) -> Analysis:
    """A run that takes in nothing records nothing, and reports the same news as the run before it."""
    taken = take_folder(call, folder, on_reading)
    if taken.changed:
        # There may be no worker, and a new file that mentions an erased person must not stay.
        Worker(call.ledger).drain([SCREEN_FILE])
        _brief(call, taken.case_id, as_of)
    with call.ledger.reading(call.caller) as ledger:
        dossier = Dossier(ledger, ledger.get(Case, taken.case_id), as_of)
        report = report_on(dossier, last_briefed_position(dossier.case, skip=1))
        return Analysis(taken, report, any(contract.confirmed for contract in dossier.contracts))


@command(Role.OPERATOR)
def _brief(tx: Transaction, case_id: UUID, as_of: datetime | None) -> Receipt:
    record_assessment(tx, tx.get(Case, case_id), BRIEFING, as_of)
    return Receipt(id=case_id)
