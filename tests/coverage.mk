# `make coverage` lists the lines of src/ and include/ that the C tests never run.

COVERAGE_BUILD = $(BUILD)/coverage
COVERAGE_TESTS ?= cpu faults emulator primitives_emulator
# A lost count would spoil those that gcov derives from it, so counters are atomic, and then quick
# only on one core. LS_EMULATOR leaves the CPU's networks rolled. `_exit` would drop a forked test's
# counts.
COVERAGE_FLAGS = -O1 --coverage -fprofile-update=atomic -fprofile-exclude-files=^$(CURDIR)/tests/ \
                 -DLS_EMULATOR
COVERAGE_RUN = LANESORT_TEST_WORKERS=1 taskset -c 0 $(CTEST) $(COVERAGE_BUILD) -R

.PHONY: coverage

coverage: $(VENV)/pyvenv.cfg
	@scripts/need gcc g++ cmake libcmocka-dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check 'gcovr>=8.9'
	$(CONFIGURE) -B $(COVERAGE_BUILD) -DLANESORT_TESTS=ON -DCMAKE_CXX_FLAGS_RELEASE='$(COVERAGE_FLAGS)' \
	  -DCMAKE_C_FLAGS_RELEASE='$(COVERAGE_FLAGS) -D_exit=exit'
	$(call MAKE_IN,$(COVERAGE_BUILD)) $(addprefix test_,$(sort cpu $(COVERAGE_TESTS)))
	find $(COVERAGE_BUILD) -name '*.gcda' -delete
	for name in $(COVERAGE_TESTS); do $(COVERAGE_RUN) "^$$name$$" || exit; done
	LANESORT_ISA=portable LANESORT_TEST_QUICK=1 $(COVERAGE_RUN) '^cpu$$'
	$(BIN)/gcovr --filter src/ --filter include/ --merge-lines --merge-mode-functions separate \
	  --gcov-suspicious-hits-threshold 0 $(COVERAGE_BUILD)
