"""Bindings, and the messages that match no case."""

from argparse import BooleanOptionalAction, Namespace
from uuid import UUID

from api.cli.arguments import Commands, Parsers
from api.cli.ledger import operator_call
from api.cli.running import say, say_json
from application.inbox.bindings import NewBinding, bind, list_bindings, unbind
from application.inbox.triage import (
    Dismissal,
    Linkage,
    Opening,
    dismiss_item,
    dismiss_thanks,
    link_item,
    open_from_item,
    restore_item,
)
from application.inbox.views import InboxStatus, list_inbox
from projections.paging import MAX_PAGE, Window

_FILING = ("party", "remember", "with_others", "other_account")


def register(parsers: Parsers) -> None:
    bindings = Commands(parsers["binding"])
    bind = bindings.add("set", "Bind a chat or a sender, replacing its binding", _bind, json=True)
    bind.add_argument("channel", help="slack, telegram, email, or a bridge's source")
    who = bind.add_mutually_exclusive_group(required=True)
    who.add_argument("--conversation", metavar="ID", help="a channel's or chat's id")
    who.add_argument("--sender", metavar="ID", help="a user's id, or a mail address")
    bind.add_argument("--party", type=str.lower, help="such as engineering, product, legal or customer")
    bind.add_argument("--account", metavar="NAME")
    bind.add_argument("--case", metavar="KEY")
    bind.add_argument("--name", help="a label, such as #engineering")
    bindings.add("list", "List the bindings in force", _list_bindings, json=True)
    bindings.add("remove", "Remove a binding", _unbind, json=True).add_argument("id", type=UUID)

    inbox = Commands(parsers["inbox"])
    listing = inbox.add("list", "List what waits, oldest first", _list_inbox, json=True)
    which = listing.add_mutually_exclusive_group()
    which.add_argument("--dismissed", action="store_true", help="list what was dismissed instead")
    which.add_argument("--history", action="store_true", help="list old, imported messages instead")
    listing.add_argument("--thanks", action="store_const", const=True, help="only thanks and receipts")
    listing.add_argument("--cursor", type=int, default=0, help="the last page's `next`")
    link = inbox.add("link", "File a message under a case", _link, json=True)
    opening = inbox.add("open", "Open a case for a message", _open, json=True)
    dismiss = inbox.add("dismiss", "Take a message off the list", _dismiss, json=True)
    inbox.add(
        "dismiss-thanks", "Dismiss all thanks, receipts and automatic messages", _dismiss_thanks, json=True
    )
    restore = inbox.add("restore", "Undo a dismissal", _restore, json=True)
    for parser in (link, opening, dismiss, restore):
        parser.add_argument("id", type=UUID, help="the message's")
    link.add_argument("case", metavar="KEY")
    opening.add_argument("--account", metavar="NAME", help="by default the sender's; opened if new")
    opening.add_argument("--title")
    opening.add_argument("--key")
    for parser in (link, opening):
        parser.add_argument("--party", type=str.lower, help="if the message has it wrong")
        parser.add_argument("--remember", action="store_true", help="route this sender to the account")
        parser.add_argument(
            "--with-others",
            action=BooleanOptionalAction,
            default=parser is opening,
            help="also file the sender's other waiting messages",
        )
        parser.add_argument("--other-account", action="store_true", help="although the sender is another's")
    dismiss.add_argument("--reason")


def _given(options: Namespace, *names: str) -> dict[str, object]:
    return {name: getattr(options, name) for name in names}


def _report(options: Namespace, document: object, *lines: str) -> None:
    if options.json:
        say_json(document)
    else:
        say("\n".join(lines))


def _bind(options: Namespace) -> None:
    request = NewBinding.model_validate(_given(options, *NewBinding.model_fields))
    with operator_call() as call:
        receipt = bind(call, request)
    _report(options, receipt, f"Binding {receipt.id} {receipt.outcome}.")


def _list_bindings(options: Namespace) -> None:
    with operator_call() as call:
        page = list_bindings(call, Window(limit=1_000_000))
    lines = [
        "  ".join(f"{name}={value}" for name, value in one if value and name != "version")
        for one in page.items
    ]
    _report(options, page, *lines or ["Nothing is bound."])


def _unbind(options: Namespace) -> None:
    with operator_call() as call:
        _report(options, unbind(call, options.id), "Removed.")


def _list_inbox(options: Namespace) -> None:
    window = Window(MAX_PAGE, min(max(options.cursor, 0), 2**62))
    with operator_call() as call:
        status: InboxStatus = (
            "dismissed" if options.dismissed else "history" if options.history else "waiting"
        )
        page = list_inbox(call, window, status, thanks=options.thanks)
    lines = [
        f"{item.id}  {item.channel or '-'}  {item.conversation or '-'}  {item.sender or item.author or '-'}  "
        + " ".join((item.subject or item.text)[:80].split())
        for item in page.items
    ]
    more = [f"There is more: add --cursor {page.next}."] if page.next else []
    _report(options, page, *lines or ["There is nothing."], *more)


def _link(options: Namespace) -> None:
    request = Linkage.model_validate(_given(options, "case", *_FILING))
    with operator_call() as call:
        _report(options, link_item(call, options.id, request), f"Filed under {options.case}.")


def _open(options: Namespace) -> None:
    request = Opening.model_validate(_given(options, "account", "title", "key", *_FILING))
    with operator_call() as call:
        opened = open_from_item(call, options.id, request)
    _report(options, opened, f"Opened {opened.key}.")


def _dismiss(options: Namespace) -> None:
    with operator_call() as call:
        _report(options, dismiss_item(call, options.id, Dismissal(reason=options.reason)), "Dismissed.")


def _dismiss_thanks(options: Namespace) -> None:
    with operator_call() as call:
        done = dismiss_thanks(call)
    _report(options, done, f"Dismissed: {done.dismissed:,}." + " There are more; run it again." * done.more)


def _restore(options: Namespace) -> None:
    with operator_call() as call:
        _report(options, restore_item(call, options.id), "It is back in the inbox.")
