"""Checking a draft's wording."""

import sys
from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from adapters.charsets import decode_text
from api.cli.arguments import Commands, Parsers
from api.cli.ledger import operator_call
from api.cli.running import say, say_json
from api.settings import Settings
from application.readers.ports import UnreadableFile
from application.replies.drafting import Wording, check_alone
from domain.refusals import InvalidInput, TooLarge
from domain.replies.kinds import ReplyKind, parse_kind
from domain.replies.rules import ReplyRules

MAX_FILE_BYTES = 1_000_000


def register(parsers: Parsers) -> None:
    replies = Commands(parsers["reply"])
    check = replies.add("check", "Check a draft's wording; exit 1 if it has problems", _check, json=True)
    check.add_argument("file", metavar="FILE", help="plain text in any encoding, or - for standard input")
    check.add_argument("--kind", required=True, type=_kind, help=", ".join(ReplyKind))
    check.add_argument("--subject", help="its words count too")
    check.add_argument("--public", action="store_true", help="anyone will be able to read the reply")


def _kind(text: str) -> ReplyKind:
    try:
        return parse_kind(text)
    except InvalidInput as refusal:
        raise ArgumentTypeError(f"{text!r} {refusal.reason}") from None


def _check(options: Namespace) -> int:
    text = _read(options.file)
    wording = Wording(kind=options.kind, text=text, subject=options.subject or None, public=options.public)
    result = check_alone(wording, _rules())
    if options.json:
        say_json(result)
    else:
        limit = f" (must stay under {result.word_limit})" if result.word_limit else ""
        say(f"Words: {result.words}{limit}. Problems: {len(result.problems) or 'none'}.")
        for problem in result.problems:
            say(f"{problem.code}: {problem.message}")
        if result.unexplained:
            heading = "Each of these needs a grant on the case, or the approver's word that it is no promise:"
            say("\n".join([heading, *(f"- {item}" for item in result.unexplained)]))
        say("\n".join(["For the approver to check:", *(f"- {item}" for item in result.checklist)]))
    return 1 if result.problems else 0


def _read(name: str) -> str:
    if name == "-":
        content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    else:
        with Path(name).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise TooLarge(f"{name} has over {MAX_FILE_BYTES:,} bytes, which is too much for a reply.")
    try:
        text = decode_text(content)
    except UnreadableFile:
        raise InvalidInput("is not plain text; save the draft as a text file", name) from None
    if not text.strip():
        raise InvalidInput("is empty", name)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _rules() -> ReplyRules:
    """The ledger's policy if there is a ledger. Checking a file never creates one."""

    settings = Settings()
    if "database_url" not in settings.model_fields_set and not (settings.home / "ledger.sqlite3").exists():
        return ReplyRules()
    with operator_call(settings) as call, call.ledger.reading(call.caller) as ledger:
        return ledger.rules.replies
