from argparse import Namespace
from pathlib import Path

from api.cli.tree import Commands


def register(commands: Commands) -> None:
    backup = commands.add(
        "backup", "Write a verified, signed backup while the ledger is in use", _backup, json=True
    )
    place = backup.add_mutually_exclusive_group()
    place.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: caseledger-TIME.zip")
    place.add_argument("--out", type=Path, metavar="FILE", help="the same as FILE")

    restore = commands.add("restore", "Restore a backup into this ledger's database", _restore, json=True)
    restore.add_argument("file", type=Path, metavar="FILE")
    restore.add_argument("--force", action="store_true", help="replace a ledger that is there")
    restore.add_argument("--dry-run", action="store_true", help="only check the backup")

    move = commands.add(
        "move", "Move this ledger into another database, with the same hashes", _move, json=True
    )
    way = move.add_mutually_exclusive_group(required=True)
    way.add_argument("--to", metavar="URL", help="such as postgresql://user@host/database")
    way.add_argument("--undo", action="store_true", help="reopen this database as it was before the move")
    move.add_argument("--force", action="store_true", help="replace a ledger that is there")

    for parser in (restore, move):
        later = parser.add_mutually_exclusive_group()
        later.add_argument(
            "--journal",
            type=Path,
            action="append",
            default=[],
            metavar="DIR",
            help="where the ledger last kept its journal of erasures; once for each, if there are several",
        )
        later.add_argument(
            "--no-later-erasures",
            action="store_true",
            help="go on without the journal: nothing was erased, revoked or put on hold since",
        )


def _backup(options: Namespace) -> None:
    from api.cli.backing_up import backup

    backup(options)


def _restore(options: Namespace) -> None:
    from api.cli.backing_up import restore

    restore(options)


def _move(options: Namespace) -> int:
    from api.cli.backing_up import move

    return move(options)
