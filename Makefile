# PRESET is release, asan (with UBSan) or tsan.
PRESET ?= release
BUILD := build/$(PRESET)
PYTHON := /usr/bin/python3
CXX_FOLDERS := src include tests fuzz bench examples
CXX_FILES = $(shell find $(CXX_FOLDERS) -name '*.[ch]pp')
DASHBOARD := $(BUILD)/share/interlock/web/index.html
NODE_MODULES := web/node_modules/.package-lock.json

export INTERLOCK := $(abspath $(BUILD)/bin/interlock)

.PHONY: build demo test package test-packages bench faults fuzz lint format clean

build: $(DASHBOARD)
	@tools/install-packages build
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET)
	cmake --build $(BUILD) --target interlock
	@$(PYTHON) -m compileall -q python/interlock

demo: build
	@examples/demo/run.sh

# A sanitizer's report from a server in the background would fail no test, so all go to files, which fail the run.
# The tests spend much of their time waiting, so pytest runs more files at once than there are cores.
REPORTS := $(abspath $(BUILD)/sanitizer-reports)
test: export ASAN_OPTIONS := log_path=$(REPORTS)/asan:verify_asan_link_order=0
test: export UBSAN_OPTIONS := log_path=$(REPORTS)/ubsan:print_stacktrace=1
test: export TSAN_OPTIONS := log_path=$(REPORTS)/tsan
test: $(DASHBOARD)
	@tools/install-packages test
	cmake --preset $(PRESET) -DINTERLOCK_TESTS=ON
	cmake --build $(BUILD)
	@rm -rf $(REPORTS) && mkdir -m 1777 $(REPORTS)
	ctest --test-dir $(BUILD) --output-on-failure --parallel 2 \
	  && $(PYTHON) -m pytest --numprocesses 4 --dist loadfile \
	  && npm --prefix web test; \
	  status=$$?; ! grep -r "" $(REPORTS) && exit $$status

# The wheel is built from a copy, since setuptools writes beside its sources.
PACKAGES := $(abspath build/packages)
package: build
	@tools/install-packages package
	rm -rf $(PACKAGES) build/wheel
	cpack --config $(BUILD)/CPackConfig.cmake -B $(PACKAGES)
	mkdir build/wheel && cp -R pyproject.toml README.md LICENSE python build/wheel
	$(PYTHON) -m build --wheel --no-isolation --outdir $(PACKAGES) build/wheel
	rm -rf build/wheel $(PACKAGES)/_CPack_Packages

test-packages: package
	INTERLOCK_PACKAGES=$(PACKAGES) $(PYTHON) -m pytest tests/packages

# BENCH narrows the run to one subject, as in `make bench BENCH=task`.
BENCH ?= *
bench: build
	@tools/install-packages test
	cmake --preset $(PRESET) -DINTERLOCK_TESTS=ON
	cmake --build $(BUILD) --target interlock benchmarks
	@set -e; for program in $(patsubst bench/%/,$(BUILD)/bin/%_bench,$(sort $(dir $(wildcard bench/$(BENCH)/*.cpp)))); do $$program; done
	@set -e; for script in $(wildcard bench/$(BENCH)_bench.py); do $(PYTHON) $$script; done

# FUZZ narrows the run, as in `make fuzz FUZZ="sfp xpath" SECONDS=600`.
fuzz: build
	@tools/install-packages fuzz
	$(MAKE) -f fuzz/fuzz.mk

# Kills, pauses and cuts off a team's processes under load. It takes about five minutes.
ROUNDS ?= 50
faults: build
	@tools/install-packages test
	INTERLOCK_FAULT_ROUNDS=$(ROUNDS) $(PYTHON) -m pytest -s tests/cluster/test_faults.py

lint: $(NODE_MODULES)
	@tools/install-packages lint
	@echo clang-format; clang-format-19 --dry-run --Werror $(CXX_FILES)
	npm --prefix web run lint
	$(PYTHON) -m flake8
	$(PYTHON) -m mypy python/interlock tools fuzz bench/*.py
	$(PYTHON) tools/tidy.py $(filter-out fuzz,$(CXX_FOLDERS))

format: $(NODE_MODULES)
	@npm --prefix web run --silent format
	@clang-format-19 -i $(CXX_FILES)

clean:
	rm -rf build web/node_modules

$(NODE_MODULES): web/package.json web/package-lock.json
	@tools/install-packages build
	npm --prefix web ci

# Folders are among the sources, so that removing a file counts as a change.
build/web/index.html: $(NODE_MODULES) web/index.html web/vite.config.ts $(shell find web/src web/public examples/p4)
	npm --prefix web run build

$(DASHBOARD): build/web/index.html
	rm -rf $(@D) && mkdir -p $(@D) && cp -R build/web/. $(@D)
