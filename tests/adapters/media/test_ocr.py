import io

import pytest

from adapters.media import ocr
from tests.support.evidence import read
from tests.support.shared import CASES, needs_shared

pytestmark = [
    pytest.mark.media,
    pytest.mark.skipif(not ocr.EXTRA.installed, reason="the `ocr` extra is absent"),
]
LABEL = "Sold by Harbour Outlet"


def picture(text=LABEL, size=(700, 300), mode="RGB", at=100):
    from PIL import Image, ImageDraw

    image = Image.new(mode, size, "white" if mode == "RGB" else (0, 0, 0, 0))
    ImageDraw.Draw(image).text((30, at), text, "black", font_size=36)
    return image


def saved(image, kind="PNG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


@needs_shared
def test_small_print_on_a_photo_gives_the_reseller():
    contents = read((CASES / "xr500/day1/customer_defect_photo_1.jpg").read_bytes())
    assert "TechZone Plus" in contents.pages[0]
    assert contents.reader.startswith("rapidocr/")


def test_a_phone_photo_is_turned_upright():
    from PIL import Image

    exif = Image.Exif()
    exif[0x0112] = 6
    assert read(saved(picture().rotate(90, expand=True), "JPEG", exif=exif)).pages == (LABEL,)


def test_black_text_on_a_transparent_ground_is_read():
    assert read(saved(picture(mode="RGBA"))).pages == (LABEL,)


def test_a_long_screenshot_is_not_cut_through_a_line():
    assert read(saved(picture(size=(700, 2600), at=1980))).pages == (LABEL,)


def test_a_scanned_pdf_is_read_page_by_page():
    contents = read(saved(picture(), "PDF", save_all=True, append_images=[picture("Second page")]))
    assert contents.pages == (LABEL, "Second page")
    assert "+rapidocr/" in contents.reader


def test_a_picture_without_text_was_still_read():
    contents = read(saved(picture("", (1, 1))))
    assert (contents.unread, contents.pages, contents.warnings) == (None, (), ("no text was found",))


def test_a_damaged_picture_is_malformed():
    contents = read(saved(picture())[:200])
    assert contents.malformed
    assert "damaged" in contents.unread


def test_a_huge_picture_is_refused_before_it_is_unpacked():
    from PIL import Image

    assert "megapixels" in read(saved(Image.new("1", (9000, 9000)))).unread
