# `make test-install` installs the C library and the wheel outside the checkout, and uses them.

.PHONY: test-install

test-install: configure $(VENV)/has-release $(VENV)/has-test
	@scripts/need pkg-config ninja-build
	$(call MAKE_IN,$(BUILD)) lanesort lanesort_static
	LANESORT_BUILD=$(abspath $(BUILD)) LANESORT_VENV=$(abspath $(VENV)) PYTHONPATH= \
	  $(BIN)/pytest tests/install $(ARGS)
