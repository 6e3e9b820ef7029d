# `make fuzz` runs libFuzzer on one core, under ASan and UBSan, and keeps its corpus in the build.

FUZZ_SECONDS ?= 1800
FUZZ_BUILD = $(BUILD)/fuzz
# Tracing each compare would slow the sorts' loops and tell the fuzzer nothing about its input.
FUZZ_FLAGS = $(SANITIZE) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth

.PHONY: fuzz

fuzz:
	@scripts/need clang g++ cmake libcmocka-dev libclang-rt-dev
	$(CONFIGURE) -B $(FUZZ_BUILD) -DLANESORT_TESTS=ON -DLANESORT_CUDA=OFF -DCMAKE_C_COMPILER=clang \
	  -DCMAKE_C_FLAGS_RELEASE='$(FUZZ_FLAGS)'
	$(call MAKE_IN,$(FUZZ_BUILD)) fuzzer
	@mkdir -p $(FUZZ_BUILD)/corpus
	$(FUZZ_BUILD)/tests/fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=256 -len_control=0 \
	  -entropic_scale_per_exec_time=1 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/ \
	  $(ARGS) $(FUZZ_BUILD)/corpus
