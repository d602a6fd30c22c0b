"""A program: a PDF on standard input, the text of its pages as JSON on standard output.

A small PDF can ask for any amount of time or memory, and only a process can be held to a limit of both.
It imports nothing of the project, so it starts quickly from any directory.
"""

import contextlib
import io
import json
import logging
import re
import sys
from typing import Any

MAX_PAGES = 2000
MAX_MEMORY_BYTES = 1024 * 1024 * 1024
MAX_STREAM_BYTES = 10 * 1024 * 1024
MAX_CHARACTERS = 20_000_000


class _Refused(Exception):
    pass


def _pages(content: bytes) -> list[tuple[str | None, bool]]:
    """Each page's text, or None if it is damaged, and whether it draws a picture."""
    import pypdf

    document = pypdf.PdfReader(io.BytesIO(content))
    # Many contracts forbid editing, and are encrypted with an empty password to say so.
    if document.is_encrypted and not document.decrypt(""):
        raise _Refused("the PDF is encrypted; save a copy without the password")
    if len(document.pages) > MAX_PAGES:
        raise _Refused(f"the PDF has over {MAX_PAGES:,} pages; split it")
    pages: list[tuple[str | None, bool]] = []
    characters = 0
    for number, page in enumerate(document.pages, 1):
        try:
            drawing = page.get_contents()
            commands = b"" if drawing is None else drawing.get_data()
            if len(commands) > MAX_STREAM_BYTES:
                raise MemoryError
            text = page.extract_text()
        except (MemoryError, pypdf.errors.LimitReachedError):
            raise _Refused(f"page {number} of the PDF unpacks to more than can be read") from None
        except pypdf.errors.DependencyError:
            raise
        except Exception:
            pages.append((None, False))
            continue
        # Text that was turned into outlines is a picture too: a long drawing.
        pages.append((text, bool(re.search(rb"\s(Do|BI)\s", commands + b" ")) or len(commands) > 20_000))
        characters += len(text)
        if characters > MAX_CHARACTERS:
            raise _Refused(f"the PDF holds over {MAX_CHARACTERS:,} characters; split it")
    return pages


def _answer(content: bytes) -> dict[str, Any]:
    import pypdf

    try:
        return {"pages": _pages(content), "version": pypdf.__version__}
    except _Refused as refusal:
        return {"error": str(refusal)}
    except pypdf.errors.DependencyError:
        return {"error": "the PDF is encrypted with AES; `pip install cryptography`, or save a plain copy"}
    except (MemoryError, pypdf.errors.LimitReachedError):
        return {"error": "the PDF unpacks to more than can be read"}
    except Exception:
        return {"error": "the PDF is damaged or cut short; save or download it again"}


if __name__ == "__main__":
    # Windows has no such limit and macOS refuses it; there, pypdf's own limits and the timeout remain.
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    logging.disable()
    json.dump(_answer(sys.stdin.buffer.read()), sys.stdout)
