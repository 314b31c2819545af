# PRESET is release, asan (with UBSan) or tsan.
PRESET ?= release
BUILD := build/$(PRESET)
PYTHON := /usr/bin/python3
CXX_FOLDERS := src include tests fuzz bench examples
CXX_FILES = $(shell find $(CXX_FOLDERS) -name '*.[ch]pp')

export INTERLOCK := $(abspath $(BUILD)/bin/interlock)

.PHONY: build demo test package test-packages bench fuzz lint format clean

build:
	@tools/install-packages build
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET)
	cmake --build $(BUILD) --target interlock
	@$(PYTHON) -m compileall -q python/interlock

demo: build
	@examples/demo/run.sh

test:
	@tools/install-packages test
	cmake --preset $(PRESET) -DINTERLOCK_TESTS=ON
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure --parallel 2
	$(PYTHON) -m pytest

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

lint:
	@tools/install-packages lint
	@echo clang-format; clang-format-19 --dry-run --Werror $(CXX_FILES)
	$(PYTHON) -m flake8
	$(PYTHON) -m mypy python/interlock tools fuzz bench/*.py
	$(PYTHON) tools/tidy.py $(filter-out fuzz,$(CXX_FOLDERS))

format:
	@clang-format-19 -i $(CXX_FILES)

clean:
	rm -rf build
