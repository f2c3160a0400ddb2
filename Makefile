PYTHON ?= python3
VENV := .venv
SOLVABLE := $(VENV)/bin/solvable

# The shell reads these from the environment, so that no path is parsed as code.
override TASK := $(value TASK)
override DATA := $(value DATA)
override SEED := $(value SEED)
override MODEL := $(value MODEL)
override BASE_URL := $(value BASE_URL)
override K := $(value K)
override HOURS := $(value HOURS)
export TASK DATA SEED MODEL BASE_URL K HOURS RESUME
TASK_ARGUMENT = "$${TASK:?name a task, as in TASK=NAME; .venv/bin/solvable list shows them}"
INPUTS = $${DATA:+"--data=$$DATA"} $${SEED:+"--seed=$$SEED"}

.PHONY: help setup setup-dev verify-solution verify-all attempt calibrate audit bench test test-all lint

help:
	@echo 'make verify-solution TASK=NAME [DATA=DIR] [SEED=N]  verify the reference of one task'
	@echo 'make verify-all [SEED=N]                            verify every task'
	@echo 'make calibrate TASK=NAME [SEED=N]                   judge the time limits of one task'
	@echo 'make audit TASK=NAME [SEED=N]                       try to fool the verifier of one task'
	@echo 'make attempt TASK=NAME MODEL=PROVIDER:NAME          have a model attempt one task'
	@echo '    [K=N] [HOURS=H] [BASE_URL=URL] [RESUME=1] [DATA=DIR] [SEED=N]'
	@echo 'make bench TASK=NAME [DATA=DIR] [SEED=N]            run the benchmark of one task'
	@echo 'make test [TASK=NAME]                               test the drivers, or one task'
	@echo 'make test-all                                       test the drivers and every task'
	@echo 'make lint [TASK=NAME]                               check style and types'
	@echo 'make setup                                          make .venv and find an engine'

setup: $(VENV)/.installed
	@sh ci/ensure-engine

setup-dev: setup $(VENV)/.installed-dev

verify-solution: setup
	@$(SOLVABLE) verify $(INPUTS) -- $(TASK_ARGUMENT)

verify-all: setup
	@worst=0; for file in solutions/*/task.toml; do \
	    $(SOLVABLE) verify $${SEED:+"--seed=$$SEED"} "$$file"; code=$$?; \
	    [ $$code -le $$worst ] || worst=$$code; [ $$code -lt 128 ] || break; \
	done; exit $$worst

attempt: setup $(VENV)/.installed-harness
	@$(SOLVABLE) attempt "--model=$${MODEL:?name a model, as in MODEL=PROVIDER:NAME}" \
	    $${BASE_URL:+"--base-url=$$BASE_URL"} $${K:+"--k=$$K"} $${HOURS:+"--hours=$$HOURS"} \
	    $(if $(filter-out 0 no false,$(RESUME)),--resume) $(INPUTS) -- $(TASK_ARGUMENT)

calibrate audit bench: setup
	@$(SOLVABLE) $@ $(INPUTS) -- $(TASK_ARGUMENT)

test: setup-dev
	@$(VENV)/bin/python ci/run_tests.py $${TASK:+-- "$$TASK"}

test-all: setup-dev
	@$(VENV)/bin/python ci/run_tests.py --all

lint: setup-dev
	@$(VENV)/bin/python ci/lint.py $${TASK:+-- "$$TASK"}

$(VENV)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("solvable needs Python 3.11 or later; name one with PYTHON=")'
	@echo 'Installing solvable into $(VENV)' >&2
	@$(PYTHON) -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-harness: $(VENV)/.installed
	@echo 'Installing the harness into $(VENV)' >&2
	@$(VENV)/bin/pip install --quiet --editable '.[harness]'
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(VENV)/bin/pip install --quiet --editable '.[dev]'
	@touch $@
