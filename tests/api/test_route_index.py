import re

import pytest
from starlette.routing import Match

from api.app import create_app


@pytest.fixture(scope="module")
def routes():
    return create_app(None).routes


@pytest.mark.parametrize("filling", ["CL-1", "stream", "retract", "a/retract", "", "a\n"])
def test_the_index_picks_the_route_that_the_router_would(routes, filling):
    index, *others = routes
    for path in {re.sub(r"\{.*?\}", filling, route.path) for route in others}:
        for method in ("GET", "POST", "PATCH", "HEAD"):
            scope = {"type": "http", "method": method, "path": path}
            matches = ((route, *route.matches(scope)) for route in others if route.path_regex.match(path))
            expected = next(((r.endpoint, s["path_params"]) for r, m, s in matches if m is Match.FULL), None)
            match, found = index.matches(scope)
            assert ((found["endpoint"], found["path_params"]) if match is Match.FULL else None) == expected
