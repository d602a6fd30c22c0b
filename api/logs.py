"""JSON lines on standard error, with nothing in them that a user wrote."""

import logging
import sys
import traceback
from pathlib import PurePath
from typing import Any

import structlog

from api.settings import Settings


def configure_logs(settings: Settings) -> None:
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(settings.log_level),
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
