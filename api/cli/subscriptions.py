"""Sending events to other systems."""

from argparse import Namespace
from uuid import UUID

from api.cli.arguments import Commands, Parsers
from api.cli.ledger import operator_call
from api.cli.running import note, say, say_json
from application.subscriptions import subscriptions
from application.subscriptions.subscriptions import MAX_SUBSCRIPTIONS, NewSubscription, subscribe
from application.subscriptions.views import list_subscriptions
from projections.paging import Window


def register(parsers: Parsers) -> None:
    group = Commands(parsers["subscription"])
    create = group.add("create", "Subscribe a URL, and print its signing secret", _create, json=True)
    create.add_argument("url", metavar="URL")
    create.add_argument(
        "--type", action="append", metavar="TYPE", help="an event type, or one like 'case.*'; may be repeated"
    )
    create.add_argument("--after", type=int, metavar="POSITION", help="where to start (default: now)")
    create.add_argument("--description")
    group.add("list", "Show the subscriptions, and how their deliveries are going", _list, json=True)
    for action, summary in (
        ("disable", "Hold a subscription's events"),
        ("enable", "Go on from the first event that was not delivered"),
        ("redeliver", "Send the dead letters again"),
        ("delete", "End a subscription for good"),
    ):
        parser = group.add(action, summary, _act)
        parser.add_argument("id", type=UUID, metavar="ID")
        parser.set_defaults(action=action)


def _create(options: Namespace) -> None:
    request = NewSubscription(
        url=options.url, types=options.type, description=options.description, after=options.after
    )
    with operator_call() as call:
        issued = subscribe(call, request)
    for warning in issued.warnings:
        note(f"Warning: {warning}")
    if options.json:
        say_json(issued)
    else:
        note(f"Subscription {issued.id}. Its secret is shown only now:")
        say(issued.secret or "")


def _list(options: Namespace) -> None:
    with operator_call() as call:
        page = list_subscriptions(call, Window(MAX_SUBSCRIPTIONS))
    if options.json:
        say_json(page)
        return
    for view in page.items:
        cause = view.retrying.error if view.retrying else view.disabled_because
        status = f"{view.status} ({cause})" if cause else view.status
        say(f"{view.id}  {status}  {view.dead_letters} dead letters  {view.url}")


def _act(options: Namespace) -> None:
    with operator_call() as call:
        match options.action:
            case "disable":
                subscriptions.disable_subscription(call, options.id)
            case "enable":
                subscriptions.enable_subscription(call, options.id)
            case "redeliver":
                subscriptions.redeliver(call, options.id, subscriptions.Redelivery())
            case "delete":
                subscriptions.delete_subscription(call, options.id)
