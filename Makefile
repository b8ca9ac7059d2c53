PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# `make demo MODEL=small` fetches 380 MB in place of 2.4 GB.
MODEL ?= default

.PHONY: demo test lint benchmark

demo: $(VENV)/installed
	$(BIN)/commandasr recognize home examples/command.wav examples/near-miss.wav examples/speech.wav --model $(MODEL)

test: $(VENV)/installed-dev
	$(BIN)/pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: $(VENV)/installed-benchmarks
	$(BIN)/python benchmarks/commands.py

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
