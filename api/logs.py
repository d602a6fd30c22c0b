"""JSON lines on standard error, with nothing in them that a user wrote."""

import logging
import sys
import traceback
from pathlib import PurePath
from typing import Any

import structlog

from api.settings import PREFIX, Settings
from domain.refusals import InvalidInput


def configure_logs(settings: Settings, default_level: str = "info") -> None:
    level = logging.getLevelNamesMapping().get((settings.get("LOG_LEVEL") or default_level).upper())
    if level is None:
        raise InvalidInput("use debug, info, warning or error", f"{PREFIX}LOG_LEVEL")
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    logging.basicConfig(level=logging.ERROR, handlers=[_WithoutMessages()], force=True)


def failure(error: BaseException) -> dict[str, Any]:
    """Where it failed. An exception's message is left out, because it may quote the data."""
    frames = traceback.extract_tb(error.__traceback__)[-12:]
    stack = [f"{'/'.join(PurePath(f.filename).parts[-2:])}:{f.lineno} {f.name}" for f in frames]
    return {"error": type(error).__name__, "frames": stack}


class _WithoutMessages(logging.Handler):
    """Libraries put URLs, addresses and pieces of files in their messages, so only the place is kept."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        place = f"{record.name}:{record.lineno}"
        structlog.get_logger().error("library_error", place=place, **(failure(error) if error else {}))
