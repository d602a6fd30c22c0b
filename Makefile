# Needs only make and Python 3.11 or later. `make PYTHON=/path/to/python …` chooses one.
PYTHON ?= $(shell for name in python3.11 python3 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: install install-all demo test test-faults test-media test-install bench bench-growth lint format

install: .venv/installed

install-all: .venv/installed-all

# The example gets a ledger of its own, so that it never mixes with real cases.
demo: install
	CASELEDGER_HOME=.caseledger/demo CASELEDGER_DATABASE_URL= $(BIN)/caseledger serve --demo $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal -m 'not media and not install and not faults' $(ARGS)

test-faults: .venv/installed-dev
	$(BIN)/pytest -m faults $(ARGS)

test-media: .venv/installed-dev .venv/installed-all
	$(BIN)/pytest -m media $(ARGS)

test-install: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 -m install $(ARGS)

# Each starts a PostgreSQL of its own, from the server programs installed on this machine.
bench: .venv/installed-dev build/peer/installed
	$(BIN)/python -m benchmarks.against_peer --peer-python build/peer/bin/python $(ARGS)

bench-growth: .venv/installed-dev
	$(BIN)/python -m benchmarks.growth $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

$(BIN)/python:
	$(if $(PYTHON),,$(error Python 3.11 or later was not found. Name one with PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ .venv/installed

.venv/installed-all: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[ocr,speech]'
	touch $@ .venv/installed

build/peer/installed: benchmarks/peer/requirements.txt | $(BIN)/python
	$(BIN)/python -m venv build/peer
	build/peer/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
