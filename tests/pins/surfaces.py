"""Each function describes one thing that must not change by accident, in lines that name no module."""

import argparse
import hashlib
import inspect
import json
import pkgutil
import re
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from api.app import create_app
from api.cli.main import COMMANDS, parser_for
from api.composition import open_ledger
from api.settings import PREFIX, Settings
from application.audit.access_log import read_access_log
from application.jobs import _kinds
from application.ledger.callers import EVERYONE, Caller
from application.ledger.transaction import _reactions, _screens
from application.ledger.use_cases import Call, UseCase
from domain.events import EVENT_TYPES
from domain.refusals import Forbidden, InvalidInput
from projections.paging import Window
from tests.support.setting_names import settings_in_source
from tests.support.source import instances_in, subcommands

RECORDED = Path(__file__).parent / "recorded"

DOCUMENTED_NAMES = """
    adapters.contracts.extract:is_contract adapters.contracts.extract:propose_terms
    adapters.files.reader:read_file adapters.signals.reader:SignalReader adapters.signals.train:main
    adapters.tables.reader:map_records adapters.tables.reader:read_table adapters.tables.reader:stream_rows
    application.imports.importing:Import application.imports.importing:import_rows
    application.readers.ports:ReadOptions domain.money:Money domain.replies.checks:CHECKS_VERSION
    domain.replies.checks:Standing domain.replies.checks:admits_fault domain.replies.checks:check_reply
    domain.replies.checks:check_wording domain.replies.checks:holds_money domain.replies.kinds:KINDS
    domain.replies.kinds:ReplyKind domain.replies.rules:ReplyRules domain.replies.templates:fill
    domain.replies.templates:slots domain.signals:Party domain.sla.assessment:assess
    domain.sla.calendars:business_days_after domain.sla.performance:performance domain.sla.timers:timers_for
""".split()  # noqa: SIM905

# Opening a ledger connects to none of them.
EVERY_SERVICE = {
    "OIDC_ISSUER": "https://127.0.0.1",
    "OIDC_AUDIENCE": "caseledger",
    "SMTP_URL": "smtp://127.0.0.1",
    "MAIL_FROM": "support@example.com",
    "IMAP_URL": "imaps://support:secret@127.0.0.1",
    "SLACK_BOT_TOKEN": "xoxb-1",
    "TELEGRAM_BOT_TOKEN": "1:a",
    "NOTION_TOKEN": "ntn_1",
    "NOTION_DATABASE": "0" * 32,
    "SHEETS_CREDENTIALS": "key.json",
    "SHEETS_SPREADSHEET": "a" * 20,
}


@contextmanager
def blank_ledger():
    with TemporaryDirectory() as home, open_ledger(Settings({f"{PREFIX}HOME": home})) as ledger:
        yield ledger


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def openapi():
    """Operations are in the order of their routes."""
    with blank_ledger() as ledger:
        document = create_app(ledger).openapi()
    for path, operations in document.pop("paths").items():
        for method, operation in operations.items():
            taken = " ".join(one["name"] for one in operation.get("parameters", ()) if one["in"] == "query")
            yield f"{method.upper()} {path} {operation['operationId']} {digest(operation)} {taken}"
    for kind, components in document.pop("components").items():
        for name, component in components.items():
            yield f"{kind}/{name} {digest(component)} {' '.join(component.get('properties', ()))}"
    del document["info"]["version"]
    yield from (f"{name} {digest(value)}" for name, value in document.items())


def command_help(parser=None, name="caseledger"):
    """What `--help` is made from, since its layout differs between versions of Python."""
    parser = parser or parser_for(COMMANDS)
    yield f"{name}: {parser.description} {parser.epilog or ''}"
    for one in parser._actions:
        if isinstance(one, argparse._SubParsersAction):
            yield from (f"    {choice.dest}: {choice.help}" for choice in one._choices_actions)
        elif one.dest != "help":
            shape = {key: getattr(one, key) for key in ("metavar", "nargs", "choices", "default", "required")}
            stated = " ".join(f"{key}={value}" for key, value in shape.items() if value)
            yield f"    {'/'.join(one.option_strings) or one.dest} [{stated}] {one.help or ''}"
    for group in parser._mutually_exclusive_groups:
        names = [one.dest for one in group._group_actions]
        yield f"    {'one' if group.required else 'at most one'} of {names}"
    for word, below in subcommands(parser).items():
        yield from command_help(below, f"{name} {word}")


def settings():
    """Each name and default, with what opening a ledger says when it is faulty, and when it is missing."""

    def refusal(values):
        try:
            with open_ledger(Settings({PREFIX + name: value for name, value in values.items()})):
                return None
        except InvalidInput as error:
            return str(error).replace(f"{Path.cwd()}/", "")

    with TemporaryDirectory() as home:
        sound = EVERY_SERVICE | {"HOME": home}
        assert refusal(sound) is None
        for name in sorted(settings_in_source()):
            field = Settings.model_fields.get(name.lower())
            yield (
                name
                if not field or field.default_factory or field.default is None
                else f"{name}={field.default}"
            )
            if name not in {"HOME", "DATABASE_URL"} and (said := refusal(sound | {name: "{? ?"})):
                yield f"    faulty: {said}"
            if name in EVERY_SERVICE and (said := refusal(sound | {name: " "})):
                yield f"    missing: {said}"


def job_kinds():
    with blank_ledger():
        for name, kind in sorted(_kinds.items()):
            yield f"{name} every={kind.every} needs={kind.needs and kind.needs.__name__}"


def reactions():
    with blank_ledger():
        yield f"before saving: {' '.join(screen.__name__ for screen in _screens)}"
        for name, event in sorted(EVENT_TYPES.items()):
            run = (reaction.__name__ for kind in event.__mro__ for reaction in _reactions.get(kind, ()))
            yield f"{name}: {' '.join(run)}"


def audited_actions():
    """What the access log holds after every use case has refused a caller in the wrong role."""
    with blank_ledger() as ledger:
        for use_case in instances_in("application", UseCase):
            if wrong := [role for role in EVERYONE if role not in use_case.roles]:
                caller = Caller(principal_id=uuid4(), name="x", roles=frozenset(wrong[:1]), channel="rest")
                with suppress(Forbidden):
                    use_case.authorise(Call(ledger, caller))
        logged = read_access_log(Call(ledger, Caller.operator("x")), Window(1000)).items
    return sorted(f"{item.data['area']} {item.data['action']}" for item in logged)


def python_names():
    for name in DOCUMENTED_NAMES:
        found = pkgutil.resolve_name(name)
        if members := getattr(found, "__members__", None):
            yield f"{name} {' '.join(members)}"
        elif not callable(found):
            yield f"{name} {type(found).__name__}"
        else:
            taken = inspect.signature(found).parameters.values()
            yield f"{name}({', '.join(one.name + '=' * (one.default is not one.empty) for one in taken)})"


SURFACES = {
    describe.__name__: describe
    for describe in (reactions, job_kinds, audited_actions, settings, command_help, openapi, python_names)
}


def text_of(name):
    return "".join(re.sub(" +$", "", line) + "\n" for line in SURFACES[name]())
