# `make test-cpu-paths`, on x86-64 Debian: every CPU path, whatever this CPU has, and the threads.
# AVX-512 runs through SIMDe, NEON under qemu, and the threads under ThreadSanitizer.

CPU_BUILD := build-cpu-paths
CPU_PACKAGES := cmake ninja-build libsimde-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
CPU_VARIANTS := tsan neon simde native

# LS_EMULATOR leaves the networks rolled, which shortens the instrumented builds.
cpu_cc = $(if $(filter neon,$1),aarch64-linux-gnu-gcc,$(CC))
cpu_flags_native := -O3
cpu_flags_simde := -O2 -DLS_EMULATOR
cpu_flags_neon := -O3
cpu_flags_tsan := -O1 -g1 -DLS_EMULATOR -fsanitize=thread
cpu_cmake_simde := -DLANESORT_SIMDE=ON
cpu_cmake_neon := -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64

.PHONY: test-cpu-paths cpu-packages $(CPU_VARIANTS:%=cpu-build-%) $(CPU_VARIANTS:%=cpu-test-%)

test-cpu-paths: cpu-packages
	$(MAKE) --no-print-directory -f tests/cpu.mk -j2 $(CPU_VARIANTS:%=cpu-test-%)

cpu-packages:
	@dpkg -s $(CPU_PACKAGES) >/dev/null 2>&1 \
	  || { apt-get update -qq && apt-get install -y -qq --no-install-recommends $(CPU_PACKAGES); } \
	  || { echo "Install these packages: $(CPU_PACKAGES)"; exit 1; }

# Only the library is instrumented: the trials' reference sort would take most of the time.
$(CPU_VARIANTS:%=cpu-build-%): cpu-build-%:
	@cmake -S . -B $(CPU_BUILD)/$* -G Ninja --log-level=WARNING -DLANESORT_CUDA=OFF $(cpu_cmake_$*) \
	  -DCMAKE_C_COMPILER=$(call cpu_cc,$*) -DCMAKE_C_FLAGS_RELEASE="$(cpu_flags_$*)" >/dev/null
	@ninja --quiet -j1 -C $(CPU_BUILD)/$* lanesort_static
	@$(call cpu_cc,$*) -std=c11 -D_POSIX_C_SOURCE=200809L -Wall -Wextra -O2 -Iinclude -r \
	  tests/cpu_*.c -o $(CPU_BUILD)/$*/trials.o
	@$(call cpu_cc,$*) $(cpu_flags_$*) $(CPU_BUILD)/$*/trials.o $(CPU_BUILD)/$*/liblanesort.a \
	  -pthread -ldl -o $(CPU_BUILD)/$*/cpu_paths

cpu-test-native: cpu-build-native
	$(CPU_BUILD)/native/cpu_paths lengths strips ragged select teams callers fork
	LANESORT_ISA=portable $(CPU_BUILD)/native/cpu_paths lengths ragged select teams
	if grep -qw avx512f /proc/cpuinfo; then \
	  LANESORT_ISA=avx2 $(CPU_BUILD)/native/cpu_paths lengths ragged select teams; fi

cpu-test-simde: cpu-build-simde
	LANESORT_ISA=avx512 $(CPU_BUILD)/simde/cpu_paths lengths ragged select callers

cpu-test-neon: cpu-build-neon
	LANESORT_ISA=neon qemu-aarch64 -L /usr/aarch64-linux-gnu $(CPU_BUILD)/neon/cpu_paths lengths ragged select callers

cpu-test-tsan: cpu-build-tsan
	$(CPU_BUILD)/tsan/cpu_paths teams ragged-teams select-teams callers
