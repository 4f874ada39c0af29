PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run setup test test-full lint format bench docs lock

run: $(READY)
	$(BIN)/snakemake --cores $(CORES)

setup: $(READY)

# Bytecode is compiled now, or every job would pay for it.
$(READY): envs/requirements.lock pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "$$(grep '^uv==' envs/requirements.lock)"
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		--requirement envs/requirements.lock --editable .
	$(BIN)/python -m compileall -q src
	touch $@

test: $(READY)
	$(BIN)/pytest -n 2 --dist loadfile -m "not full"

test-full: $(READY)
	$(BIN)/pytest -n 2 --dist loadfile -m full

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile rules

bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

docs: $(READY)
	$(BIN)/python -m sitescout.config.reference > docs/config.md

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml --output-file envs/requirements.lock
