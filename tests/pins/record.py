"""Run `python -m tests.pins.record` after a change that is meant, and read the diff before you commit it."""

from tests.pins.surfaces import RECORDED, SURFACES, text_of

if __name__ == "__main__":
    for name in SURFACES:
        (RECORDED / f"{name}.txt").write_text(text_of(name), encoding="utf-8")
