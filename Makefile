PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(CURDIR)/.cache/tools/bin:$(PATH)

.PHONY: demo test lint soak bench test-gpu bench-gpu openapi tools

demo: .venv/runs
	$(BIN)/passerby demo

test: lint tools
	$(BIN)/pytest

lint: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/tests tools
	$(BIN)/pytest -m soak -s

openapi: .venv/tests
	$(BIN)/python -m tests.rig.openapi > openapi.yaml

tools:
	tests/rig/install-tools.sh

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/runs: pyproject.toml | .venv/bin/pip
	$(BIN)/pip install -q -e '.[cpu,models]'
	touch $@

.venv/tests: pyproject.toml | .venv/bin/pip
	$(BIN)/pip install -q -e '.[cpu,models,dev]'
	touch $@ .venv/runs
