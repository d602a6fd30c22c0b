from argparse import Namespace
from uuid import UUID

from api.cli.tree import Commands


def register(commands: Commands) -> None:
    holds = commands.group("hold", "Legal holds, which stop erasure")
    place = holds.add("place", "Put a case or an account under a legal hold", _place, json=True)
    target = place.add_mutually_exclusive_group(required=True)
    target.add_argument("--case", metavar="KEY")
    target.add_argument("--account", metavar="NAME")
    place.add_argument("--reason", metavar="TEXT", required=True)
    release = holds.add("release", "Release a legal hold", _release, json=True)
    release.add_argument("id", type=UUID, metavar="ID")
    release.add_argument("--reason", metavar="TEXT", required=True)
    holds.add("list", "List the legal holds", _list, json=True)


def _place(options: Namespace) -> None:
    from api.cli.running import operator_call, say, say_json
    from application.erasure.holds import NewHold, place_hold

    with operator_call() as call:
        receipt = place_hold(call, NewHold(case=options.case, account=options.account, reason=options.reason))
    say_json(receipt) if options.json else say(f"Placed the hold {receipt.id}.")


def _release(options: Namespace) -> None:
    from api.cli.running import operator_call, say, say_json
    from application.erasure.holds import release_hold
    from application.ledger.use_cases import Reason

    with operator_call() as call:
        receipt = release_hold(call, options.id, Reason(reason=options.reason))
    say_json(receipt) if options.json else say(f"Released the hold {receipt.id}.")


def _list(options: Namespace) -> None:
    from api.cli.running import operator_call, say, say_json
    from application.erasure.holds import list_holds
    from projections.paging import Window

    with operator_call() as call:
        page = list_holds(call, Window(1_000_000))
    lines = (
        f"{hold.id}  {'released' if hold.released_at else 'standing'}  "
        f"{hold.target} {hold.target_id}: {hold.reason}"
        for hold in page.items
    )
    say_json(page) if options.json else say("\n".join(lines) or "There is no hold.")
