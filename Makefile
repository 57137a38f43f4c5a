PYTHON ?= python$(shell cat .python-version)
BIN := $(CURDIR)/.venv/bin
SHARED ?= ../shared
export PATH := $(BIN):$(CURDIR)/.cache/tools/bin:$(PATH)

.PHONY: demo test lint soak bench test-gpu bench-gpu openapi tools

demo: .venv/runs
	$(BIN)/passerby demo

# The results of Schemathesis do not come back from parallel workers, so it runs alone.
test: lint tools
	$(BIN)/pytest -n 2 --dist loadfile --ignore tests/api/test_specification.py
	$(BIN)/pytest tests/api/test_specification.py

lint: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/tests tools
	$(BIN)/pytest -m soak -s

# Needs SHARED (the labelled footage, the scorer and the peer's script), and PASSERBY_WEIGHTS with the standard models.
bench: .venv/tests .cache/peer/osnet_x0_25_msmt17.onnx
	$(BIN)/python benchmarks/speed.py $(SHARED) .cache/peer

.cache/peer/osnet_x0_25_msmt17.onnx:
	benchmarks/peer.sh .cache/peer "$${PASSERBY_WEIGHTS:?set it to a folder with yolov8n.pt and osnet_x0_25_msmt17.pth}"

# The two builds of ONNX Runtime cannot share an environment.
test-gpu: .cache/gpu/installed
	.cache/gpu/bin/pytest -m gpu

bench-gpu: .cache/gpu/installed
	.cache/gpu/bin/python benchmarks/gpu.py "$${VIDEO:?set it to a 1080p30 clip with people in it}"

.cache/gpu/installed: pyproject.toml
	$(PYTHON) -m venv .cache/gpu
	.cache/gpu/bin/pip install -q -e '.[gpu,models,dev]'
	touch $@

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
