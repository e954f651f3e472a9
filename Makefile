PYTHON ?= python3
BIN := .venv/bin

.PHONY: test lint demo bench tap tools

test: lint tools
	$(BIN)/python -m pytest -n auto -q $(ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

demo: .venv/ready
	@$(BIN)/python -m tests.demo

bench: .venv/ready
	@$(BIN)/python -m tests.bench $(ARGS)

tap: .venv/ready
	$(BIN)/python packaging/tap.py

tools: .venv/ready
	$(BIN)/python -m tests.support.tools

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
