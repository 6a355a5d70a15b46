PYTHON ?= python3
BIN := .venv/bin

.PHONY: build test conformance lint lock

.venv/locked: requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes -r requirements.lock
	touch $@

.venv/built: .venv/locked pyproject.toml $(wildcard native/*.py native/*/*.[ch])
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

build: .venv/built

test: build
	$(BIN)/pytest --ignore tests/conformance

conformance: build
	$(BIN)/pytest tests/conformance

lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lock:
	uv pip compile --quiet --universal --generate-hashes --no-header --python-version 3.11 --group dev pyproject.toml -o requirements.lock
