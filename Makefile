# Every target sets up what it needs in .venv, without root.
PYTHON ?= python3
BIN := .venv/bin
# Python compiles only the modules that are used, and only once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint test-pool reports bench docs

demo: .venv/installed
	$(BIN)/condortui --demo

# Many tests wait for a server or a terminal, so there is one more worker than there are cores.
WORKERS ?= $(shell echo $$(($$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1)))
test: .venv/installed-test
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal $(if $(ONLY),-k '$(ONLY)')

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs root on Debian: see docs/development/testing.md. The tests mostly wait, so there are more pools than cores.
POOLS ?= 4
test-pool: .venv/installed-dev
	$(BIN)/pytest -m pool tests/live --numprocesses $(POOLS) --maxschedchunk 1 $(if $(ONLY),-k '$(ONLY)')

reports: .venv/installed-dev
	CONDORTUI_WRITE_REPORTS=1 $(BIN)/pytest --quiet tests/test_recorded.py tests/test_order.py -k 'wording or ids_stay'

bench: .venv/installed-dev
	$(BIN)/python -m compileall -q condortui
	$(BIN)/python -m bench $(ONLY)

docs: .venv/installed-dev
	$(BIN)/python -m scripts.reference
	$(BIN)/python -m scripts.pictures

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "condortui needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q condortui
	touch $@

.venv/installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --editable '.[test]'
	touch $@ .venv/installed

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q condortui
	touch $@ .venv/installed .venv/installed-test
