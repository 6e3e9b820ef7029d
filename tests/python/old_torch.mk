# `make test-old-torch` runs the PyTorch tests under older releases, which CI does not. Each is
# installed in a folder of its own, which comes before the environment's packages.

OLD_TORCH ?= 2.7 2.9

.PHONY: test-old-torch

test-old-torch: configure $(VENV)/has-test $(OLD_TORCH:%=$(BUILD)/torch-%)
	$(call MAKE_IN,$(BUILD)) lanesort_python
	for release in $(OLD_TORCH); do \
	  PYTHONPATH=$(abspath $(BUILD))/torch-$$release:$$PYTHONPATH \
	    $(BIN)/pytest -m 'torch and not jax' $(ARGS) || exit; done

$(BUILD)/torch-%: | $(VENV)/pyvenv.cfg
	rm -rf $@.part
	$(PIP_INSTALL) --no-warn-conflicts --target $@.part 'torch==$*.*'
	mv $@.part $@
