# Everyday commands. Each installs what it lacks, or names it; docs/testing.md has the details.

BUILD ?= build
VENV ?= .venv
JOBS ?= $(shell nproc)
PYTHON ?= python3
DIST ?= dist
# `make test-thoroughly` lifts these limits: the share of the cases that run under sanitizers, and
# the states that clang-tidy's analyzer visits in a function.
ONE_IN ?= 4
ANALYZER_STATES ?= 20000

BIN = $(abspath $(VENV))/bin
CONFIGURE = cmake -S . --log-level=NOTICE
PIP_INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
MAKE_IN = cmake --build $(1) -j $(JOBS) --target
CTEST = ctest --output-on-failure --no-tests=error -j $(JOBS) --test-dir
# LS_EMULATOR leaves the CPU's networks rolled, which saves minutes of the build.
SANITIZE = -O1 -g1 -DLS_EMULATOR -fsanitize=address,undefined -fno-sanitize-recover=all
C_FILES = $(shell find include src tests python examples bench tools \
            -name '*.[ch]' -o -name '*.cu' -o -name '*.[ch]pp')
NEED_TOOLKIT = $(if $(shell command -v nvcc),,%/driver/cuda.c %/on_gpu.c tests/backends/gpu% \
                 tests/faults/driver.c %/faults/cards.c %/mock_cuda.c)
# A kernel's parameters hold what its planner ensures, which the path analyzer cannot know. The
# emulator runs the kernels under sanitizers instead.
KERNELS = $(shell grep -rlE '^(LS_KERNEL|.define LS_PAIRS)' src/gpu --include='*.c')
TIDY = xargs -P $(JOBS) -n 1 clang-tidy --quiet -p $(BUILD) \
         $(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STATES))

# Where there is a CUDA toolkit, the kernels still get the wheel's compiler, which is also twice as
# fast as nvcc. `make NVRTC=` leaves them to nvcc.
NVRTC ?= $(if $(shell command -v nvcc),$(abspath $(VENV))/nvrtc/nvidia)
WITH_PYTHON = -DPython_EXECUTABLE=$(BIN)/python -DLANESORT_NVRTC=$(NVRTC)

export PYTHONPATH = $(abspath $(BUILD))/python
# Packages are installed without bytecode, which Python then keeps for the modules that it uses.
unexport PYTHONDONTWRITEBYTECODE
MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: demo test test-torch test-jax test-sanitizers test-cards test-thoroughly lint lint-c \
        lint-python format bench figures wheel clean configure

demo: | $(NVRTC)
	@scripts/need gcc cmake
	$(CONFIGURE) -B $(BUILD) $(if $(NVRTC),$(WITH_PYTHON)) -DLANESORT_EXAMPLES=ON
	$(call MAKE_IN,$(BUILD)) demo
	$(BUILD)/examples/demo

test: configure $(VENV)/has-test
	$(call MAKE_IN,$(BUILD)) all
	$(CTEST) $(BUILD)
	$(BIN)/pytest -m 'not torch and not jax'

test-torch: configure $(VENV)/has-test $(VENV)/has-torch
	$(call MAKE_IN,$(BUILD)) lanesort_python
	$(BIN)/pytest -m 'torch and not jax'

test-jax: configure $(VENV)/has-test $(VENV)/has-jax
	$(call MAKE_IN,$(BUILD)) lanesort_python
	$(BIN)/pytest -m jax

# Clang's UBSan also reports arithmetic on NULL, which is the address of an absent operand.
test-sanitizers:
	@scripts/need clang g++ cmake libcmocka-dev libclang-rt-dev
	$(CONFIGURE) -B $(BUILD)/sanitizers -DLANESORT_TESTS=ON -DLANESORT_CUDA=OFF \
	  -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ \
	  -DCMAKE_C_FLAGS_RELEASE='$(SANITIZE)' -DCMAKE_CXX_FLAGS_RELEASE='$(SANITIZE)'
	$(call MAKE_IN,$(BUILD)/sanitizers) all
	LANESORT_TEST_ONE_IN=$(ONE_IN) $(CTEST) $(BUILD)/sanitizers -E 'includes|tools|refusals'

test-cards: configure
	$(call MAKE_IN,$(BUILD)) test_gpu
	for card in T4 A100 RTX3090 L4 B200 RTX5090; do LANESORT_TEST_CARD=$$card $(BUILD)/tests/test_gpu || exit; done

test-thoroughly:
	$(MAKE) test-sanitizers lint-c ONE_IN=1 ANALYZER_STATES=225000

lint: lint-python lint-c

lint-python: $(VENV)/has-lint $(VENV)/has-test $(VENV)/has-torch $(VENV)/has-jax
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy

lint-c: configure
	@scripts/need clang-format clang-tidy libclang-rt-dev
	@clang-format --dry-run --Werror $(C_FILES)
	@echo $(filter-out $(NEED_TOOLKIT) $(KERNELS),$(filter %.c,$(C_FILES))) | $(TIDY)
	@echo $(KERNELS) | $(TIDY) '--checks=-clang-analyzer-*'

format: $(VENV)/has-lint
	@scripts/need clang-format
	@clang-format -i $(C_FILES)
	$(BIN)/ruff format .

bench: $(VENV)/has-torch $(VENV)/has-jax
	@scripts/need libips4o-dev
	@$(MAKE) configure
	$(call MAKE_IN,$(BUILD)) lanesort_python peers
	$(BIN)/python bench/run.py --peers $(BUILD)/bench \
	  --revision "$$(git describe --always --dirty 2>/dev/null)" $(ARGS)

figures:
	$(PYTHON) bench/publish.py

# The wheel is built from the sdist, against the C library of manylinux_2_28.
GLIBC = $(abspath $(VENV))/glibc
SYSROOT = $(GLIBC)/$(shell uname -m)-conda-linux-gnu/sysroot
wheel: $(VENV)/has-release $(GLIBC)
	@scripts/need gcc python3-dev
	rm -f $(DIST)/lanesort-*
	CFLAGS='--sysroot=$(SYSROOT) -idirafter /usr/include' \
	  LDFLAGS='-B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/usr/lib64' \
	  LANESORT_ARCHITECTURES="$${LANESORT_ARCHITECTURES-all}" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
	  PYTHONPATH= $(BIN)/python -m build --outdir $(DIST)
	PATH="$(BIN):$$PATH" auditwheel repair --plat manylinux_2_28_$$(uname -m) --only-plat \
	  --wheel-dir $(DIST) $(DIST)/lanesort-*-linux_*.whl
	rm $(DIST)/lanesort-*-linux_*.whl
	@wc -c $(DIST)/lanesort-*.whl
	@test $$(cat $(DIST)/lanesort-*.whl | wc -c) -lt 25000000 || { echo 'The wheel is over 25 MB'; false; }

clean:
	rm -rf $(BUILD) $(CPU_BUILD)

configure: $(VENV)/pyvenv.cfg | $(NVRTC)
	@scripts/need gcc g++ cmake libcmocka-dev python3-dev
	$(CONFIGURE) -B $(BUILD) $(WITH_PYTHON) \
	  $(patsubst %,-DLANESORT_%=ON,TESTS EXAMPLES PYTHON BENCH)

$(VENV)/pyvenv.cfg:
	@scripts/need python3-venv
	$(PYTHON) -m venv $(VENV)

# Apart from the environment's own packages, among which PyTorch may want another NVRTC.
$(abspath $(VENV))/nvrtc/nvidia: | $(VENV)/pyvenv.cfg
	$(PIP_INSTALL) --target $(@D) $$(grep -o 'nvidia-[^"]*' pyproject.toml)

$(GLIBC): | $(VENV)/pyvenv.cfg
	@command -v micromamba >/dev/null || { echo 'Missing: micromamba, to fetch glibc 2.28'; false; }
	micromamba create --quiet --yes -p $@ -c conda-forge sysroot_linux-$(subst x86_,,$(shell uname -m))=2.28

# Installs one extra of pyproject.toml, but not the package, which comes from $(BUILD).
$(VENV)/has-%: pyproject.toml $(VENV)/pyvenv.cfg
	$(BIN)/python scripts/requirements.py $* > $@.txt
	$(PIP_INSTALL) -r $@.txt
	@mv $@.txt $@

include $(wildcard tests/*.mk tests/*/*.mk)
