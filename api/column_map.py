"""`FIELD=COLUMN`, as it is typed in a URL or on the command line."""

from domain.model import storable


def parse_mapping(text: str) -> tuple[str, str]:
    field, _, column = (part.strip() for part in storable(text).partition("="))
    if not (field and column):
        raise ValueError(f"{text!r} is not FIELD=COLUMN, such as opened_at=Received")
    return field.lower(), column
