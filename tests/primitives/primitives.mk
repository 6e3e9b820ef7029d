# `make test-amd` compiles the primitives for three AMD GPUs, and `make bench-primitives` times them
# beside CUB.

.PHONY: test-amd bench-primitives

test-amd:
	@scripts/need clang-19 g++
	echo gfx90a 64 6  gfx942 64 3  gfx1100 32 8 | \
	  xargs -P $(JOBS) -n 3 sh tests/primitives/amd.sh . clang-19
	sh tests/primitives/amd_width.sh . clang-19

bench-primitives:
	$(MAKE) -C bench/primitives -j $(JOBS) OUT=$(abspath $(BUILD))/bench-primitives
	$(BUILD)/bench-primitives/bench_primitives $(ARGS)
	$(MAKE) -C bench/primitives OUT=$(abspath $(BUILD))/bench-primitives compile-time
