"""Tokens, and who may use them."""

import re
from argparse import ArgumentTypeError, Namespace

from api.cli.arguments import Commands, Parsers, as_of
from api.cli.ledger import operator_call
from api.cli.running import note, say, say_json
from application.ledger.use_cases import Call
from application.principals.principals import (
    NewPrincipal,
    PrincipalView,
    TokenView,
    list_principals,
    put_principal,
)
from application.principals.tokens import (
    NewToken,
    PrincipalsRotation,
    create_token,
    revoke_token,
    rotate_token,
)
from domain.actors import TOKEN_ROLES, Role
from domain.refusals import InvalidInput, NotFound
from projections.paging import MAX_PAGE, Window

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def register(parsers: Parsers) -> None:
    tokens = Commands(parsers["token"])
    create = tokens.add("create", "Print a new token, and nothing else", _create)
    create.add_argument("name", help="the person or system that it is for")
    create.add_argument(
        "--role",
        required=True,
        action="extend",
        type=_roles,
        help=f"{', '.join(TOKEN_ROLES)}; may be repeated",
    )
    create.add_argument("--expires", type=as_of, metavar="TIME", help="when it stops working")
    listing = tokens.add("list", "Show the tokens that are not revoked, by id", _list, json=True)
    listing.add_argument("name", nargs="?", help="only this principal's")
    revoke = tokens.add("revoke", "Stop a token at once", _revoke)
    rotate = tokens.add("rotate", "Print a token's successor, and nothing else", _rotate)
    for parser in (revoke, rotate):
        parser.add_argument(
            "token", metavar="ID", help="its id, or the name of a principal that has one token"
        )
    revoke.add_argument("--all", action="store_true", help="every token of the principal with this name")
    rotate.add_argument(
        "--overlap",
        type=_seconds,
        default="24h",
        help="how long the old one still works: 0, 15m, 7d (default: 24h)",
    )
    rotate.add_argument("--expires", type=as_of, metavar="TIME", help="when the new one stops working")
    link = tokens.add("link", "Let an OIDC subject's tokens act as a principal", _link)
    link.add_argument("name", help="the principal, who is registered if new")
    link.add_argument("--subject", required=True, help="the `sub` claim")
    link.add_argument("--role", action="extend", type=_roles, help="needed for a new principal")


def _seconds(text: str) -> int:
    if not (match := re.fullmatch(r"0|([0-9]{1,9}) ?([smhd])", text.strip().lower())):
        raise ArgumentTypeError(f"{text!r} is not like 0, 90s, 15m, 24h or 7d")
    return int(match[1]) * _SECONDS[match[2]] if match[1] else 0


def _roles(text: str) -> list[Role]:
    names = [name.strip().lower() for name in text.split(",")]
    if not set(names) <= set(TOKEN_ROLES):
        raise ArgumentTypeError(f"{text!r} is not among {', '.join(TOKEN_ROLES)}")
    return [Role(name) for name in names]


def _create(options: Namespace) -> None:
    request = NewToken(name=options.name, roles=options.role, expires_at=options.expires)
    with operator_call() as call:
        say(create_token(call, request).token or "")


def _list(options: Namespace) -> None:
    with operator_call() as call:
        found, now = _tokens(call, options.name), call.ledger.clock()
    if options.json:
        say_json({"items": [{"principal_id": p.id, "name": p.name, **t.model_dump()} for p, t in found]})
        return
    for principal, token in found:
        ends = token.expires_at
        life = (
            f"{'expired' if ends <= now else 'expires'} {ends.isoformat(' ', 'minutes')}"
            if ends
            else "no expiry"
        )
        rotated = ", rotated" if token.successor_id else ""
        say(f"{token.id}  {principal.name}  {','.join(token.roles)}  {life}{rotated}")


def _revoke(options: Namespace) -> None:
    with operator_call() as call:
        found = _tokens(call, options.token)
        for principal, token in found if options.all else [_only(found)]:
            revoke_token(call, principal.id, token.id)
            note(f"Revoked {token.id}, of {principal.name}.")


def _rotate(options: Namespace) -> None:
    rotation = PrincipalsRotation(overlap_seconds=options.overlap, expires_at=options.expires)
    with operator_call() as call:
        found = _tokens(call, options.token)
        principal, token = _only([pair for pair in found if not pair[1].successor_id] or found)
        say(rotate_token(call, principal.id, token.id, rotation).token or "")


def _link(options: Namespace) -> None:
    request = NewPrincipal(name=options.name, roles=options.role or (), identities={"oidc": options.subject})
    with operator_call() as call:
        note(f"Linked to principal {put_principal(call, request).id}.")


def _tokens(call: Call, id_or_name: str | None) -> list[tuple[PrincipalView, TokenView]]:
    page = list_principals(call, Window(MAX_PAGE))
    principals = list(page.items)
    while page.next:
        page = list_principals(call, Window(MAX_PAGE, int(page.next)))
        principals += page.items
    everything = [(principal, token) for principal in principals for token in principal.tokens]
    if id_or_name is None:
        return everything
    wanted = id_or_name.strip().casefold()
    found = [(p, token) for p, token in everything if wanted in {str(token.id), p.name.casefold()}]
    if not found and wanted not in {principal.name.casefold() for principal in principals}:
        raise NotFound(
            "No token has this id, and no principal this name. `caseledger token list` shows them."
        )
    return found


def _only(found: list[tuple[PrincipalView, TokenView]]) -> tuple[PrincipalView, TokenView]:
    if not found:
        raise NotFound("This principal has no token.")
    if len(found) > 1:
        raise InvalidInput(
            f"This principal has several tokens. Name one: {', '.join(str(t.id) for _, t in found)}."
        )
    return found[0]
