# Every target sets up what it needs. PYTHON must be 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test verify gallery bench race race-batch search reference

demo: $(VENV)/.installed
	$(BIN)/rlexp run configs/mc_sarsa.yaml --plot

test: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto

# Every published value, at full size.
verify: $(VENV)/.installed-box2d
	$(BIN)/python -m benchmarks.verify

# Runs every bundled spec, and draws docs/gallery.md again. SPECS picks some.
gallery: $(VENV)/.installed-box2d
	$(BIN)/python -m benchmarks.gallery $(SPECS)

# The parameter tables in docs/, from the code.
reference: $(VENV)/.installed
	$(BIN)/python docs/reference.py

# What each agent, kind of features, task and command costs. SUITES picks some.
bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks.speed $(SUITES)

# Whole processes, side by side with JAX and C. JOBS picks some.
# SB3=1 adds Stable-Baselines3, whose PyTorch is a large download.
race: $(VENV)/.installed .venv-jax/.installed $(if $(SB3),.venv-sb3/.installed)
	$(BIN)/python -m benchmarks.race --peers .venv-jax/bin/python $(if $(SB3),--sb3 .venv-sb3/bin/python) $(JOBS)

# Batch learning beside MushroomRL, and on large logs. JOBS picks some. It installs PyTorch, some GB.
race-batch: $(VENV)/.installed .venv-mushroom/.installed
	$(BIN)/python -m benchmarks.batch --peer .venv-mushroom/bin/python $(JOBS)

# `rlexp tune` beside a dense grid.
search: $(VENV)/.installed
	$(BIN)/python -m benchmarks.search

# An environment that uv made has no pip yet.
$(BIN)/pip3:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rlexp needs Python 3.11 or later; try: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv --without-pip $(VENV)
	$(BIN)/python -m ensurepip > /dev/null

$(VENV)/.installed: pyproject.toml | $(BIN)/pip3
	$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/python -m compileall -q rlexp
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip3
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@$(BIN)/python -m compileall -q rlexp
	@touch $@ $(VENV)/.installed

$(VENV)/.installed-box2d: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet 'gymnasium[box2d]'
	@touch $@

.venv-jax/.installed:
	$(PYTHON) -m venv .venv-jax
	.venv-jax/bin/python -m pip install --quiet jax gymnax
	@touch $@

.venv-sb3/.installed:
	$(PYTHON) -m venv .venv-sb3
	.venv-sb3/bin/python -m pip install --quiet stable-baselines3
	@touch $@

.venv-mushroom/.installed:
	$(PYTHON) -m venv .venv-mushroom
	.venv-mushroom/bin/python -m pip install --quiet mushroom-rl==1.10.2
	@touch $@
