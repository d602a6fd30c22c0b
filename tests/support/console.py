"""A visitor with no script: it reads pages, and sends their forms as a browser would."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from fastapi.testclient import TestClient

FOR_PROGRAMS = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-|`make |caseledger [a-z]+|/v1/|(?<!\w)--[a-z]+")
"""An id, a command, a route or a flag."""


@dataclass
class Form:
    action: str
    method: str
    fields: dict = field(default_factory=dict)


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.status, self.html = response, response.status_code, response.text
        self.forms, self.tags, self._words, self._open = [], [], [], None
        self.feed(self.html)
        self.text = re.sub(r"\s+", " ", "".join(self._words))
        self.links = [attributes["href"] for tag, attributes in self.tags if tag == "a"]

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.append((tag, attributes))
        if tag == "form":
            self.forms.append(Form(attributes["action"], attributes.get("method", "get")))
        elif tag == "input" and attributes["type"] != "file":
            if attributes["type"] not in {"checkbox", "radio"} or "checked" in attributes:
                self.forms[-1].fields[attributes["name"]] = attributes.get("value") or ""
        elif tag in {"textarea", "select"} and "name" in attributes:
            self._open = (tag, attributes["name"])
        elif tag == "option" and self._open:
            fields, name = self.forms[-1].fields, self._open[1]
            if "selected" in attributes or name not in fields:
                fields[name] = attributes["value"]

    def handle_endtag(self, tag):
        if tag in {"textarea", "select"}:
            self._open = None

    def handle_data(self, data):
        self._words.append(data)
        if self._open and self._open[0] == "textarea":
            self.forms[-1].fields[self._open[1]] = data.removeprefix("\n").replace("\n", "\r\n")

    def form(self, ending):
        return next(form for form in self.forms if form.action.endswith(ending))

    def offers(self, ending):
        return any(form.action.endswith(ending) for form in self.forms)

    def section(self, id):
        """The text of the section with this id."""
        html = self.html.split(f' id="{id}">')[1].split("</section>")[0]
        return " ".join(re.sub(r"<[^>]+>", " ", html).split())


class Visitor:
    def __init__(self, api, person=None, **options):
        self.http = TestClient(api.http.app, **options)
        if person:
            assert self.sign_in(person.token).status == 200

    def sign_in(self, token):
        return self.send(self.open("/sign-in").form("/sign-in"), token=token)

    def open(self, path, status=200):
        page = Page(self.http.get(path if path.startswith("/console") else f"/console{path}"))
        assert page.status == status, (path, page.text)
        return page

    def send(self, form, files=None, headers=None, **typed):
        return Page(self.http.post(form.action, data=form.fields | typed, files=files, headers=headers))

    def do(self, path, ending, **typed):
        """Opens a page, sends one of its forms, and expects success."""
        page = self.send(self.open(path).form(ending), **typed)
        assert page.status == 200, page.text
        return page

    def type_terms(self, page, terms):
        """Adds a row for each item, and types into the fields that the page then has. Gives the form."""
        form = next(form for form in page.forms if form.action.endswith(("/enter", "/revise")))
        for name, value in _fields_for(terms):
            if value is None and name not in form.fields:
                form = self.send(form, intent=f"add:{name.rpartition('.')[0]}").form(form.action)
            assert name in form.fields, name
            if value is not None:
                form.fields[name] = str(value)
        return form


def _fields_for(facts, prefix=""):
    """A row comes with None, before its fields."""
    for name, value in facts.items():
        if isinstance(value, dict) and "amount" in value and "unit" in value:
            yield from ((prefix + name, value["amount"]), (f"{prefix}{name}.unit", value["unit"]))
        elif isinstance(value, dict | list):
            for number, item in enumerate([value] if isinstance(value, dict) else value):
                yield f"{prefix}{name}.{number}", None
                yield from _fields_for(item, f"{prefix}{name}.{number}.")
        elif value is not None:
            yield prefix + name, value
