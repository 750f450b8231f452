PYTHON ?= python3
BIN := .venv/bin
FIRED := build/fired-rules

.PHONY: install demo test lint bench docs vocabulary

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[jit,dev]'
	$(BIN)/python -m compileall -q vecdialect
	touch $@

demo: install
	@echo '// Before'; grep -v '^//' examples/demo.mlir
	@echo; echo '// After vec-opt --canonicalize'; $(BIN)/vec-opt --canonicalize examples/demo.mlir

test: install
	$(BIN)/python -m compileall -q vecdialect
	rm -rf $(FIRED)
	$(BIN)/lit --succinct --verbose --no-progress-bar --param fired=$(FIRED) tests/mlir
	$(BIN)/python tests/mlir/unproved_rules.py $(FIRED)
	$(BIN)/pytest --quiet --numprocesses auto

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/pyright

bench: install
	$(BIN)/python -m compileall -q vecdialect
	$(BIN)/python -m benchmarks

docs: install
	$(BIN)/python tools/reference.py

vocabulary: install
	$(BIN)/python -m tools.vocabulary
