PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-browser test-java test-docs conformance deploy-check install-check upgrade-check disk-check chaos fuzz bench lint setup build lock asyncapi

run: setup
	$(BIN)/emlin up --demo

# Most tests wait on servers and timers, so there are more workers than a small machine has cores.
test: setup
	$(BIN)/pytest -n 3 --dist worksteal --ignore tests/conformance -m "not browser and not java"

# These two are apart from the others, since installing Chromium or a JDK needs root.
test-browser: setup
	sh scripts/browser.sh
	$(BIN)/pytest --ignore tests/conformance -m browser

test-java: setup
	sh scripts/java.sh
	$(BIN)/pytest --ignore tests/conformance -m java

# Every command and program in the manual, as it is written there.
test-docs: setup
	command -v curl >/dev/null || sh scripts/packages.sh "The manual uses curl." curl
	$(BIN)/pytest -n 2 tests/docs/check_pages.py

conformance: setup
	$(BIN)/pytest -n 2 --dist worksteal tests/conformance

lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

setup: build
	@$(BIN)/emlin setup

# Compiled here, since Python may not be allowed to keep what it compiles, and would then start slowly.
build: .venv/built
	@$(BIN)/python -m compileall -q shared services

.venv/built: .venv/locked pyproject.toml $(wildcard native/*.py native/*/*.[ch])
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv/locked: requirements.lock
	sh scripts/prerequisites.sh $(PYTHON)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes -r requirements.lock
	touch $@

deploy-check: setup
	$(BIN)/pytest tests/deploy/check_*.py

install-check: setup
	sh scripts/prerequisites.sh "$$(command -pv python3 || echo $(PYTHON))"
	$(BIN)/pytest tests/packaging/check_installs.py

# It builds the last release from the repository's history, so a shallow clone needs `git fetch --unshallow` first.
upgrade-check: setup
	$(BIN)/pytest tests/upgrade/check_data_folder.py

# atheris is not in the lock, since it has wheels for few systems.
fuzz: build
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m tests.fuzz

# These two mount a tmpfs, as root or through sudo.
disk-check: setup
	$(BIN)/pytest tests/chaos/check_full_disk.py

chaos: setup
	$(BIN)/python -m tests.chaos

# Peers are timed too if their paths are given; see docs/benchmarks.md.
bench: setup
	$(BIN)/python -m benchmarks.rating
	$(BIN)/python -m benchmarks.cluster
	$(BIN)/python -m benchmarks.core
	$(BIN)/python -m benchmarks.search
	$(BIN)/python -m benchmarks.platform
	$(BIN)/python -m benchmarks.scorer
	$(BIN)/python -m benchmarks.arenas
	$(BIN)/python -m benchmarks.groups
	$(BIN)/python -m benchmarks.quadrature
	$(BIN)/python -m benchmarks.loong
	$(BIN)/python -m benchmarks.rulegame
	$(BIN)/python -m benchmarks.interfaces

lock:
	uv pip compile --quiet --universal --generate-hashes --no-header --python-version 3.11 --all-extras --group dev pyproject.toml -o requirements.lock

asyncapi: build
	$(BIN)/python -m emlin.platform.asyncapi > docs/asyncapi.json
