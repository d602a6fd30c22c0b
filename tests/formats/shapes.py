"""Every field and every choice that an event may hold, including those that no story happens to use."""

from enum import Enum
from typing import Annotated, Literal, get_args, get_origin, get_type_hints

from domain.events import EVENT_TYPES
from domain.model import Model, Personal

_SEALER = get_args(Personal)[3]


def current_shapes():
    """Such as `{"case.linked/1": {"other_id": ["UUID"], "relation": ["'related'", …]}}`."""
    shapes = {}
    for name, kind in sorted(EVENT_TYPES.items()):
        fields = shapes[f"{name}/{kind.schema_version}"] = {}
        for path, accepted in _leaves(kind, ""):
            fields[path] = sorted({*fields.get(path, ()), accepted})
    return shapes


def required_fields(name):
    return {field for field, info in EVENT_TYPES[name].model_fields.items() if info.is_required()}


def _leaves(annotation, path):
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        yield from [(path, "Personal")] if _SEALER in arguments else _leaves(arguments[0], path)
    elif origin is Literal:
        yield from ((path, repr(choice)) for choice in arguments)
    elif origin:
        for argument in (one for one in arguments if one is not ...):
            yield from _leaves(argument, path)
    elif issubclass(annotation, Model):
        hints = get_type_hints(annotation, include_extras=True)
        for name in annotation.model_fields:
            yield from _leaves(hints[name], f"{path}.{name}".lstrip("."))
    elif issubclass(annotation, Enum):
        yield from ((path, repr(choice.value)) for choice in annotation)
    else:
        yield path, annotation.__name__
