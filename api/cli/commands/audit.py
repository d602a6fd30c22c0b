from argparse import ArgumentParser, Namespace
from pathlib import Path

from api.cli.tree import Commands, as_of, known_at


def register(commands: Commands) -> None:
    audit = commands.group("audit", "Verify, sign, export and replay the ledger")

    verify = audit.add("verify", "Check the chain, the vault and the evidence files", _verify, json=True)
    verify.add_argument("--bundle", type=Path, metavar="FILE", help="check this bundle, with no database")
    verify.add_argument(
        "--checkpoint",
        type=Path,
        metavar="FILE",
        action="append",
        default=[],
        help="one that was kept; may be repeated",
    )
    _add_key(verify)

    audit.add("checkpoint", "Print a signed checkpoint, to be kept elsewhere", _checkpoint, json=True)
    audit.add("keys", "List the public keys that have signed for this ledger", _keys, json=True)
    audit.add("rotate-key", "Replace the signing key; earlier checkpoints stay valid", _rotate, json=True)

    export = audit.add("export", "Write a bundle that verifies and replays by itself", _export, json=True)
    export.add_argument("--out", type=Path, metavar="FILE", required=True, help="the ZIP file to write")
    export.add_argument("--case", metavar="KEY", help="one case, instead of the whole ledger")

    replay = audit.add("replay", "Show a case as the ledger knew it", _replay, json=True)
    replay.add_argument("case", metavar="KEY")
    replay.add_argument(
        "--known-at", type=known_at, metavar="X", help="a position or a recorded time (default: now)"
    )
    replay.add_argument("--as-of", type=as_of, metavar="TIME", help="when to read the clocks (default: then)")
    replay.add_argument("--since", type=known_at, metavar="X", help="show only what changed after this point")
    replay.add_argument(
        "--bundle", type=Path, metavar="FILE", help="replay from this bundle, with no database"
    )
    _add_key(replay)

    log = audit.add("log", "List refused attempts, downloads and exports", _log, json=True)
    log.add_argument("--case", metavar="KEY", help="only those about this case")


def _add_key(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--key",
        metavar="KEY",
        action="append",
        default=[],
        help="trust only this public key; may be repeated",
    )


def _verify(options: Namespace) -> int:
    from api.cli.verifying import verify

    return verify(options)


def _checkpoint(options: Namespace) -> None:
    import sys

    from api.cli.running import operator_call, say_json
    from application.audit.verification import sign_checkpoint

    with operator_call() as call:
        checkpoint = sign_checkpoint(call)
    if options.json:
        say_json(checkpoint)
    else:
        # The signed bytes, whatever the terminal's encoding.
        sys.stdout.buffer.write(checkpoint.note.encode())
        sys.stdout.buffer.flush()


def _keys(options: Namespace) -> None:
    from api.cli.running import operator_call, say, say_json
    from application.audit.verification import list_keys

    with operator_call() as call:
        keys = list_keys(call)
    if options.json:
        say_json(keys)
    else:
        say("\n".join(f"{key.key} current" if key.current else key.key for key in keys.items))


def _rotate(options: Namespace) -> None:
    from api.cli.running import operator_call, say, say_json
    from application.audit.verification import rotate_key

    with operator_call() as call:
        rotated = rotate_key(call)
    if options.json:
        say_json(rotated)
    else:
        say(f"The signing key is now {rotated.key}. Give it to those who pin keys.")


def _export(options: Namespace) -> None:
    from adapters.backup.staging import replacing_archive, staging
    from api.cli.running import operator_call, say, say_json
    from api.settings import Settings
    from application.audit.bundles import export_bundle

    with (
        operator_call() as call,
        staging(Settings().home) as folder,
        replacing_archive(options.out, folder) as out,
    ):
        written = export_bundle(call, out, options.case)
    if options.json:
        say_json(written)
    else:
        say(f"Wrote {options.out}: {written.events:,} events and {written.files:,} files.")
        say(f"It is signed up to position {written.position}, by the key {written.checkpoints[0].key}.")


def _replay(options: Namespace) -> None:
    from api.cli.replaying import replay

    replay(options)


def _log(options: Namespace) -> None:
    from adapters.audit.html import who
    from api.cli.running import operator_call, say, say_json
    from application.audit.access_log import read_access_log
    from domain.moments import show_moment
    from projections.paging import MAX_PAGE, Window

    with operator_call() as call:
        page = read_access_log(call, Window(MAX_PAGE), options.case)
        items = page.items
        while page.next:
            page = read_access_log(call, Window(MAX_PAGE, int(page.next)), options.case)
            items += page.items
    if options.json:
        say_json({"items": items})
    else:
        lines = (f"{i.position:>7}  {show_moment(i.recorded_at)}  {who(i.actor)}: {i.summary}" for i in items)
        say("\n".join(lines) or "Nothing was refused, downloaded or exported.")
