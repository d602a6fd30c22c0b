"""Text in photos and scanned pages, by RapidOCR. Its models come inside its package."""

import io
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from adapters.media.extras import Extra, NotRead
from application.readers.ports import UnreadableFile

EXTRA = Extra("ocr", "reading text in pictures", ("rapidocr", "onnxruntime", "pypdfium2"))
MAX_PIXELS = 80_000_000
MAX_PAGES = 100

# The engine shrinks a picture to this side anyway.
_SIDE = 2000
_FORMATS = ("JPEG", "PNG", "GIF", "TIFF", "BMP", "WEBP", "AVIF")
# PDFium may not be called from two threads, and one picture already uses every core.
_ONE_AT_A_TIME = threading.Lock()


def reader_name() -> str:
    return f"rapidocr/{version('rapidocr')}"


def read_photo(content: bytes, media_type: str) -> list[str]:
    """One text for each page: a fax in TIFF has several."""
    if media_type == "image/heic":
        raise NotRead("HEIC photos are not read; save the photo as JPEG")
    with _ONE_AT_A_TIME:
        return ["\n".join(filter(None, map(_read, _strips(page)))) for page in _pictures(content)]


def read_scans(pdf: bytes, indexes: Sequence[int]) -> list[str]:
    import pypdfium2

    with _ONE_AT_A_TIME:
        try:
            with pypdfium2.PdfDocument(pdf) as document:
                pages = (document[index] for index in indexes)
                return [_read(page.render(scale=_SIDE / max(page.get_size())).to_pil()) for page in pages]
        except pypdfium2.PdfiumError:
            raise NotRead("its pages could not be drawn; scan or save the PDF again") from None


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})


def _pictures(content: bytes) -> Iterator[Any]:
    from PIL import Image, ImageOps

    too_large = UnreadableFile(f"the picture has over {MAX_PIXELS // 10**6} megapixels; save a smaller copy")
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            if count > MAX_PAGES:
                raise UnreadableFile(f"the picture has over {MAX_PAGES} pages; split it")
            for index in range(count):
                image.seek(index)
                if image.width * image.height > MAX_PIXELS:
                    raise too_large
                image.draft("RGB", (_SIDE, _SIDE))
                upright = ImageOps.exif_transpose(image).convert("RGBA")
                yield Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise UnreadableFile("the picture is damaged or cut short; save or send it again") from None


def _strips(picture: Any) -> Iterator[Any]:
    """Cuts a long screenshot between its lines of text, which shrinking it whole would blur."""
    import numpy

    height = max(2 * picture.width, _SIDE, picture.height // 30)
    top = 0
    while picture.height - top > 1.25 * height:
        search_from = top + height * 3 // 4
        rows = numpy.asarray(picture.crop((0, search_from, picture.width, top + height)).convert("L"))
        busy = numpy.convolve(rows.std(axis=1), numpy.ones(9), "valid")
        cut = search_from + int(busy.argmin()) + 4
        yield picture.crop((0, top, picture.width, cut))
        top = cut
    yield picture.crop((0, top, picture.width, picture.height))


def _read(picture: Any) -> str:
    from PIL import Image

    picture = picture.convert("RGB")
    picture.thumbnail((_SIDE, _SIDE))
    # Spacers and tracking pixels in mail.
    if min(picture.size) < 8:
        return ""
    # The engine scales the shorter side up, without a limit on the longer one.
    canvas = Image.new("RGB", tuple(max(side, max(picture.size) // 3) for side in picture.size), "white")
    canvas.paste(picture)
    found = _engine()(canvas)
    return _lines(found.boxes, found.txts) if getattr(found, "txts", None) else ""


def _lines(boxes: Any, texts: Sequence[str]) -> str:
    """Pieces at one height make one line, so that a label stays beside its value."""
    lines: list[list[tuple[float, str]]] = []
    top = bottom = -1.0
    for box, text in zip(boxes, texts, strict=True):
        if not top < box[:, 1].mean() < bottom:
            lines.append([])
            top, bottom = box[:, 1].min(), box[:, 1].max()
        lines[-1].append((box[:, 0].min(), text))
    return "\n".join(" ".join(text for _, text in sorted(line)) for line in lines)
