PYTHON ?= python3
BIN := .venv/bin

.PHONY: test lint demo bench tools

test: lint tools
	$(BIN)/python -m pytest -n auto -q $(ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

demo: .venv/ready
	@$(BIN)/python -m tests.demo

bench: .venv/ready
	@$(BIN)/python -m tests.bench $(ARGS)

tools: .venv/ready
	$(BIN)/python -m tests.support.tools

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
