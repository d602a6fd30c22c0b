"""The figures that monitoring scrapes."""

from typing import Protocol

from application.ledger.use_cases import Call, use_case
from domain.actors import Role

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Metrics(Protocol):
    def request_answered(self, method: str, route: str | None, status: int, seconds: float) -> None:
        """`route` is a pattern, such as /v1/cases/{case_id}, and never the path that was asked for."""

    def render(self) -> bytes:
        """In Prometheus's text format."""


@use_case(Role.AUDITOR, Role.ADMIN, Role.OPERATOR)
def read_metrics(call: Call) -> bytes:
    return call.ledger.ports[Metrics].render()
