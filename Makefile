PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# `make demo MODEL=small` fetches 380 MB in place of 2.4 GB.
MODEL ?= default
PEERS_VENV ?= .venv-peers
# Parts and options, such as `make benchmark ARGS="speed --every 10"`.
ARGS ?=

.PHONY: demo test lint benchmark

demo: $(VENV)/installed
	$(BIN)/commandasr recognize home examples/command.wav examples/near-miss.wav examples/speech.wav --model $(MODEL)

test: $(VENV)/installed-dev
	$(BIN)/pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmark: $(VENV)/installed-dev $(PEERS_VENV)/installed
	PYTHONPATH=benchmarks PEERS_VENV=$(PEERS_VENV) $(BIN)/python -m peers $(ARGS)

$(PEERS_VENV)/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv $(PEERS_VENV)
	$(PEERS_VENV)/bin/pip install --quiet --requirement $<
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
