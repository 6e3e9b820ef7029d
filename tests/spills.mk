# `make test-spills` compiles the kernels for each architecture, and fails if one that passes over
# the keys spills registers.

SPILLS_BUILD = $(BUILD)/spills
# The splitters' kernel reads only a sample, and was no faster on an H100 without its spills.
# Onesweep's largest tiles do not fit the shared memory of sm_75 or sm_120, so never run there.
MAY_SPILL = sample_splitters|sm_(75|120) ls_radix_onesweep_(keys_64x18|pairs_32x23|pairs_64x16)

.PHONY: test-spills

test-spills: $(VENV)/pyvenv.cfg | $(abspath $(VENV))/nvrtc/nvidia
	@scripts/need gcc cmake
	rm -rf $(SPILLS_BUILD)
	$(CONFIGURE) -B $(SPILLS_BUILD) -DPython_EXECUTABLE=$(BIN)/python -DLANESORT_WARN_OF_SPILLS=ON \
	  -DLANESORT_NVRTC=$(abspath $(VENV))/nvrtc/nvidia -DLANESORT_ARCHITECTURES='75;80;86;90;100;120'
	$(call MAKE_IN,$(SPILLS_BUILD)) lanesort_driver 2>$(SPILLS_BUILD)/warnings || \
	  { cat $(SPILLS_BUILD)/warnings; false; }
	awk -F "[=:']" '/^With -arch/ { card = $$2 } /Local memory/ { print card, $$3 $$5 }' \
	  $(SPILLS_BUILD)/warnings | tee $(SPILLS_BUILD)/spills
	! grep -vE '$(MAY_SPILL)' $(SPILLS_BUILD)/spills
