"""Headings are those that the tools write, and the rows are invented."""

import io
import shlex
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.tables.reader import stream_rows
from application.readers.ports import ReadOptions, UnreadableFile
from tests.support.tables import evidence, rows

OPENED, ANSWERED, CLOSED, DUE = (f"2026-03-{day} 10:00" for day in (13, 14, 15, 20))


def table(cells):
    return ";".join(cells) + "\n" + ";".join(cells.values()) + "\n"


def use_of(cells, kind="tickets", **columns):
    found = []
    source = io.BytesIO(table(cells).encode())
    list(stream_rows(source, kind, ReadOptions(columns=columns), report=found.append))
    [use] = found
    return use


@pytest.mark.parametrize(
    "headings",
    [
        "Request Id;Subject;Priority (Ticket);Created Time (Ticket);First Response Time;"
        "Ticket Closed Time;Due Date",
        "ID;Title;Priority;Opening date;Date of initial response;Closing date;Time to resolve",
        "ID;Título;Prioridade;Data de abertura;Data da primeira resposta;Data da solução;Tempo para solução",
        "Nº do chamado;Assunto;Nível de prioridade;Criado em;Primeira resposta;Encerrado em;Prazo final",
        "ID;Titre;Priorité;Date d'ouverture;Date de première réponse;Date de clôture;Temps de résolution",
        "Ticket-Nr.;Betreff;Priorität;Erstellt am;Erste Antwort;Geschlossen am;Fällig am",
        "Record ID;Ticket name;Current Priority;Create date;First agent response at;"
        "Ticket close date (UTC);Time to close SLA due date",
        "ID do registro;Nome do tíquete;Prioridade;Data de criação;"
        "Data da primeira resposta do agente por e-mail;Data de fechamento;Tempo para solução + Progresso",
        "工单流水号;诉求标题;紧急程度;来电时间;首次答复日期;办结时间;处理期限",
        "留言编号;留言主题;优先级别;留言时间;答复时间;办结日期;办结期限",
        "caseRef;caseTitle;casePriorityName;dateRaised;firstReplyTimestamp;completedOn;targetClosureDate",
    ],
)
def test_headings_are_known_by_their_words(headings):
    values = ["77", "Fan rattles", "P2", OPENED, ANSWERED, CLOSED, DUE]
    cells = dict(zip(headings.split(";"), values, strict=True))
    [ticket] = rows(table(cells))
    times = [
        f"{moment:%Y-%m-%d %H:%M}" for moment in (ticket.opened_at, ticket.responded_at, ticket.resolved_at)
    ]
    assert [ticket.ticket_id, ticket.issue, ticket.priority, *times] == values[:6]
    assert use_of(cells).unused == (headings.rpartition(";")[2],)
    assert [found.value for found in evidence(table(cells)).rows] == [ticket]


def test_portuguese_values_and_other_kinds_of_table_are_read():
    cells = {"Protocolo": "9", "Abertura em": "3 de março de 2026 às 09:15", "Situação": "Fechado"}
    [ticket] = rows(table(cells | {"Tempo de primeira resposta (minutos)": "90"}))
    assert (f"{ticket.opened_at:%m-%d %H:%M}", ticket.response_time_h, ticket.is_closed) == (
        "03-03 09:15",
        Decimal("1.5"),
        True,
    )
    cells = {"Nome da empresa": "Sol Pães", "Valor anual do contrato": "900", "Moeda": "BRL"}
    [account] = rows(table(cells | {"Data de renovação": "2027-01-31"}), "accounts")
    assert (account.name, account.annual_value, account.unit) == ("Sol Pães", 900, "BRL")
    assert str(account.renewal_date) == "2027-01-31"


def test_the_report_names_the_columns_that_gave_a_value_and_every_other():
    cells = {"Id": "900", "Case Number": "7", "Created": OPENED, "Closed": "1", "Resolved time": ""}
    use = use_of(
        cells | {"Closed time": CLOSED, "Priority": "", "Closed by": "Dana", "": "stray", "Tags": ""}
    )
    assert use.fields == {
        "ticket_id": ("Case Number",),
        "opened_at": ("Created",),
        "resolved_at": ("Closed time",),
        "priority": ("Priority",),
    }
    assert use.unused == ("Id", "Closed", "Resolved time", "Closed by", "column 9", "Tags")


TICKET = {"Ticket": "7", "Opened": OPENED}


@pytest.mark.parametrize(
    ("kind", "known", "heading", "value", "field"),
    [
        ("tickets", TICKET, "Desk's Wrap-up Closed Stamp", CLOSED, "resolved_at"),
        ("tickets", TICKET | {"Closed": "yes"}, "Resolution time", CLOSED, "resolved_at"),
        ("tickets", TICKET, "Triage Priority Band", "P1", "priority"),
        ("tickets", TICKET, "Workflow status", "Closed", "status"),
        ("tickets", TICKET | {"Time to Respond": DUE}, "Agent Responded Time", ANSWERED, "responded_at"),
        ("tickets", TICKET, "Helpdesk first reply lag (min)", "45", "response_time_h"),
        ("tickets", TICKET, "Billing Account Name", "Harbour", "account"),
        ("accounts", {"Company": "Harbour", "Tier": "gold"}, "Booked ARR FY27", "9000", "annual_value"),
        ("transactions", {"Amount": "5", "Date": OPENED}, "Settlement currency", "SEK", "unit"),
        ("messages", {"Text": "Hello", "Author": "Ines"}, "Posting time", OPENED, "occurred_at"),
    ],
)
def test_a_column_that_looks_like_a_missing_field_stops_the_import(kind, known, heading, value, field):
    cells = known | {heading: value}
    with pytest.raises(UnreadableFile) as stop:
        use_of(cells, kind)
    assert f"--map {shlex.quote(f'{field}={heading}')}, or --map {field}=- " in str(stop.value)
    assert evidence(table(cells), "export.csv").unread == str(stop.value)
    assert use_of(cells, kind, **{field: heading}).fields[field] == (heading,)
    assert heading in use_of(cells, kind, **{field: "-"}).unused


@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("Closed by", "Dana"),
        ("Resolution time", "26"),
        ("Resolution due", DUE),
        ("Last customer reply date", ANSWERED),
        ("Timely response?", "Yes"),
        ("Priority confirmed", "true"),
        ("First response status", "Within SLA"),
        ("Triage Priority Band", ""),
    ],
)
def test_a_column_that_only_shares_a_word_stops_nothing(heading, value):
    assert use_of(TICKET | {heading: value}).unused == (heading,)


def test_a_missing_required_column_is_suggested_and_a_known_one_can_be_turned_off():
    with pytest.raises(UnreadableFile, match="--map 'opened_at=Portal created stamp'"):
        use_of({"Ticket": "7", "Priority": "P1", "Portal created stamp": OPENED})
    assert use_of(TICKET | {"Severity": "2"}, priority="-").unused == ("Severity",)


WORDS = "ticket first closed response date time priority due by status name customer zone 留言 时间 data de"


@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=3).map(" ".join), max_size=6))
def test_every_column_is_reported_as_used_or_unused(headings):
    cells = TICKET | dict.fromkeys(headings, OPENED)
    use = use_of(cells, ticket_id="Ticket", opened_at="Opened", responded_at="-", resolved_at="-")
    used = {name for names in use.fields.values() for name in names}
    assert sorted([*used, *use.unused]) == sorted(cells)


@pytest.mark.parametrize("grouped", ["12 045", "12\u202f045", "12,045", "12'045"])
def test_an_id_with_its_thousands_set_apart_is_the_same_ticket(grouped):
    found = rows(f"Ticket;Opened\n{grouped};{OPENED}\n12045;{OPENED}\n12-045;{OPENED}\n120 45;{OPENED}\n")
    assert [ticket.ticket_id for ticket in found] == ["12045", "12-045", "120 45"]
