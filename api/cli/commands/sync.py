from argparse import Namespace

from api.cli.tree import Commands


def register(commands: Commands) -> None:
    sources = commands.group("sync", "Take in what was edited in Notion or Google Sheets")
    for name, summary in (("notion", "Sync the accounts in Notion"), ("sheets", "Sync the sheet of tickets")):
        parser = sources.add(name, summary, _sync, json=True)
        parser.set_defaults(source=name)
        parser.add_argument(
            "--dry-run", action="store_true", help="show what would happen, and store nothing"
        )
        parser.add_argument("--full", action="store_true", help="import unedited records too")
    sources.add("status", "Show each source's schedule and last run", _status, json=True)


def _sync(options: Namespace) -> int:
    from api.cli.running import note, operator_call, say, say_json
    from application.sync.syncing import SyncRequest, sync

    with operator_call() as call:
        result = sync(call, options.source, SyncRequest(dry_run=options.dry_run, full=options.full))
    for problem in (*result.warnings, *(f"row {r.row}: {r.reason}" for r in result.rejected)):
        note(f"{options.source}: {problem}")
    counts = f"{result.imported:,} imported, {result.updated:,} updated, {result.unchanged:,} unchanged"
    if options.json:
        say_json(result.model_dump(mode="json", exclude={"id", "position", "version"}))
    else:
        say(f"{'Dry run: ' if options.dry_run else ''}{counts}, {len(result.rejected):,} rejected.")
    return 1 if result.rejected else 0


def _status(options: Namespace) -> None:
    from api.cli.running import operator_call, say, say_json
    from application.sync.syncing import list_syncs

    with operator_call() as call:
        page = list_syncs(call)
    if options.json:
        say_json(page)
        return
    for view in page.items:
        schedule = f"every {view.every_seconds:g} seconds" if view.every_seconds else "on demand"
        line = f"{view.source}: {schedule if view.configured else 'off'}"
        if last := view.last_run:
            counts = f"{last.imported:,} imported, {last.updated:,} updated, {last.rejected:,} rejected"
            line += f"; last run {last.at:%Y-%m-%d %H:%M} UTC: {last.error or counts}"
        say(line)
