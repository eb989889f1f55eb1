PYTHON ?= python3
BIN := .venv/bin

# The workers fill the cores, and idle BLAS threads would spin against them.
test journeys simulations: export OPENBLAS_NUM_THREADS = 1

.PHONY: run test journeys simulations lint benchmark

run: .venv/run
	$(BIN)/python -m core

# Three workers keep two cores busy, since tests in a browser mostly wait.
test: .venv/dev
	$(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder -m "not journey"

journeys: .venv/dev
	$(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder -m journey

simulations: .venv/dev
	$(BIN)/python -m pytest -n 2 benchmarks/simulations

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: simulations
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[dev]"
	touch $@ .venv/run
