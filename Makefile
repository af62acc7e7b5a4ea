PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: setup serve test browser latex pins

setup: .venv/ready

.venv/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.txt uv
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode --requirement requirements.txt --editable .
	touch $@

serve: setup
	$(BIN)/dpd300 serve $(ARGS)

test: setup browser latex
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest $(ARGS)

# The tests use the chromium on PATH, or else Playwright's own. Only Debian's apt has a real chromium package.
browser: setup
	command -v chromium >/dev/null \
	|| { grep -qs '^ID=debian' /etc/os-release && $(AS_ROOT) apt-get update -qq \
		&& $(AS_ROOT) apt-get install -y -qq chromium; } \
	|| $(BIN)/playwright install --with-deps chromium

# Without pdflatex, the tests that compile the report's tables are skipped.
latex:
	command -v pdflatex >/dev/null || ! command -v apt-get >/dev/null || { $(AS_ROOT) apt-get update -qq \
		&& $(AS_ROOT) apt-get install -y -qq --no-install-recommends texlive-latex-base texlive-latex-recommended; }

pins: setup
	$(BIN)/uv pip compile pyproject.toml --all-extras --group dev --universal --upgrade --no-header --no-annotate \
		--quiet --output-file requirements.txt
