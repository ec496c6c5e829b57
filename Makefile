PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python .venv --compile-bytecode --editable .

# The tests start many processes, and each would otherwise compile the whole project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install test lint package soak bench bench-scale bench-neighbours screenshot tool-reference

run: .venv/installed
	$(BIN)/signalbox-server serve --demo $(ARGS)

install: .venv/installed-dev

test: install
	$(BIN)/pytest --numprocesses logical --maxprocesses 6 --dist worksteal $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	SIGNALBOX_DATA=.data $(BIN)/python manage.py makemigrations --check --dry-run
	SIGNALBOX_DATA=.data $(BIN)/mypy

package: install
	$(BIN)/pytest -m "package and not soak" tests/packaging $(ARGS)

soak: install
	$(BIN)/pytest -m soak $(ARGS)

bench: install
	$(BIN)/python -m benchmarks.peers $(ARGS)

bench-scale: install
	$(BIN)/python -m benchmarks.scale $(ARGS)

bench-neighbours: install
	$(BIN)/python -m benchmarks.neighbours $(ARGS)

screenshot: install
	$(BIN)/python -m tests.screenshot

tool-reference: install
	$(BIN)/python -m tests.tool_reference

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(INSTALL)
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) --group dev
	touch $@ .venv/installed
