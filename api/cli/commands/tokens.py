from argparse import ArgumentTypeError, Namespace

from api.cli.tree import Commands, as_of
from domain.actors import TOKEN_ROLES, Role


def register(commands: Commands) -> None:
    tokens = commands.group("token", "Manage bearer tokens")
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


def _roles(text: str) -> list[Role]:
    names = [name.strip().lower() for name in text.split(",")]
    if not set(names) <= set(TOKEN_ROLES):
        raise ArgumentTypeError(f"{text!r} is not among {', '.join(TOKEN_ROLES)}")
    return [Role(name) for name in names]


def _create(options: Namespace) -> None:
    from api.cli.running import operator_call, say
    from application.principals.tokens import NewToken, create_token

    request = NewToken(name=options.name, roles=options.role, expires_at=options.expires)
    with operator_call() as call:
        say(create_token(call, request).token or "")
