# PySDD and CleverCSV have no wheels for a later release.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: run test lint bench aspmc plots bytecode

run: bytecode
	$(BIN)/cprbn run programs/shopping.cpl

# The random theories are few tests but most of the time, so idle workers must take some over.
test: .venv/dev bytecode
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/dev bytecode
	@$(BIN)/python -m tests.bench $(ROWS)

# A peer for the benchmark, in an environment of its own.
aspmc: .venv/installed
	$(PYTHON) -m venv .venv/aspmc
	.venv/aspmc/bin/pip install -q aspmc

plots: .venv/dev
	$(BIN)/python -m tests.plots

# An editable install compiles nothing, and start-up time is part of every answer.
bytecode: .venv/installed
	@$(BIN)/python -m compileall -q cprbn

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	@touch $@

.venv/dev: .venv/installed
	$(BIN)/pip install -q -e '.[dev]'
	@touch $@
