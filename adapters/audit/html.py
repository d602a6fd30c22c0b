"""The printable reports in a bundle. They stand alone: no script, and nothing that is fetched."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from application.audit.bundles import LedgerSummary
from application.audit.pack import Pack
from application.audit.replay import Replay
from domain.codes import spaced
from domain.moments import show_moment
from projections.timeline import ActorView


def case_report(replay: Replay) -> str:
    return _templates().get_template("case.html").render(case=replay)


def ledger_report(summary: LedgerSummary) -> str:
    return _templates().get_template("ledger.html").render(ledger=summary)


def pack_page(pack: Pack) -> str:
    return _templates().get_template("pack.html").render(pack=pack)


def who(actor: ActorView | None) -> str:
    if actor is None:
        return "nobody"
    return (
        f"{actor.name} ({actor.role}{actor.provenance})" if actor.name else f"{actor.role}{actor.provenance}"
    )


@cache
def _templates() -> Environment:
    loader = PackageLoader("adapters.audit")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters |= {"when": show_moment, "who": who, "spaced": spaced}
    return templates
