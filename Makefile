PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
VERSION := $(shell cat .python-version)
NEW_ENOUGH := import sys; sys.exit(sys.version_info < tuple(map(int, "$(VERSION)".split("."))) and \
	"The book needs Python $(VERSION) or later, and %s is older. Remove .venv if there is one, then run: make PYTHON=python$(VERSION)" % sys.executable)
# Each test worker has a core to itself, so threads inside a worker would only compete.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest
UNIT_TESTS := knnb tools/questions tests/bayes tests/neighbors tests/questions tests/viz tests/test_*.py \
	tests/book/test_lesson_sources.py
# `make check` leaves to `make test` the tests with these words in their names, most examples of
# each property test, and the second pass of mypy.
SLOW_TESTS := adversarial or every_combination or memory or the_lesson_runs or parallel_grid_search \
	or import_loads or test_kernels or test_jupyterlab or test_ranking or guessing_strategy
PORT ?= 8000

.PHONY: book serve lab lint lint-style lint-types lint-colab-types check test-unit test test-notebooks \
	test-all bench clean npm-packages

book: npm-packages
	$(BIN)/jupyter-book build . --warningiserror --nitpick --keep-going --quiet
	@echo "Open file://$(CURDIR)/_build/html/index.html, or run: make serve"

serve: book
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory _build/html $(PORT)

lab: book
	$(BIN)/python -m tools.publish.lab $(LAB_OPTIONS)

lint: lint-style lint-types lint-colab-types

lint-style: npm-packages
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	npm run --silent check

lint-types: $(INSTALLED)
	$(BIN)/mypy

lint-colab-types: $(INSTALLED)
	$(BIN)/mypy --python-version 3.13 knnb knnb_course tools/practice/runner

check: $(INSTALLED)
	@$(MAKE) --no-print-directory --jobs 2 test-unit lint-types lint-style

test-unit: $(INSTALLED)
	$(PYTEST) --quiet --hypothesis-profile quick $(UNIT_TESTS) -k "not ($(SLOW_TESTS))"

test: lint book
	$(PYTEST) -n auto --ignore tests/publish/installed

test-notebooks: book
	$(PYTEST) -n auto tests/publish/installed

test-all: book lint
	$(PYTEST) -n auto --durations 20

bench: book
	$(BIN)/python -m pip install --quiet -r benchmarks/requirements.txt
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE -u OPENBLAS_NUM_THREADS $(BIN)/python -m benchmarks $(GROUPS)

clean:
	rm -rf _build generated

npm-packages: $(INSTALLED)
	@$(BIN)/python -c 'from tools.book.bundle import install_packages; install_packages()'

$(INSTALLED): requirements.txt pyproject.toml .python-version
	@test -x $(BIN)/python || { $(PYTHON) -c '$(NEW_ENOUGH)' && $(PYTHON) -m venv .venv; }
	@$(BIN)/python -c '$(NEW_ENOUGH)'
ifdef CI  # uv is several times faster, but ignores the package index in a user's pip.conf
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt
else
	$(BIN)/python -m pip install --quiet -r requirements.txt
endif
	touch $@
