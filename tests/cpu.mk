# `make test-cpu-paths`, on x86-64 Debian: the suite on every instruction set, whatever this CPU has.
# AVX-512 runs through SIMDe, NEON under qemu, and the threads under ThreadSanitizer.

CPU_BUILD := build-cpu-paths
CPU_PACKAGES := cmake ninja-build g++ libcmocka-dev libsimde-dev gcc-aarch64-linux-gnu \
                libc6-dev-arm64-cross qemu-user
CPU_VARIANTS := tsan neon simde
CPU_ARM := $(abspath $(CPU_BUILD))/arm64
CPU_ARM_CMOCKA := $(CPU_ARM)/usr/lib/aarch64-linux-gnu/libcmocka.so.0

# LS_EMULATOR leaves the networks rolled, which shortens the builds.
cpu_flags_simde := -O2 -DLS_EMULATOR
cpu_flags_neon := -O3
cpu_flags_tsan := -O1 -g1 -DLS_EMULATOR -fsanitize=thread
cpu_cmake_simde := -DLANESORT_SIMDE=ON
cpu_cmake_neon := -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
                  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMOCKA=$(CPU_ARM_CMOCKA)

.PHONY: test-cpu-paths cpu-packages $(CPU_VARIANTS:%=cpu-build-%) $(CPU_VARIANTS:%=cpu-test-%)

test-cpu-paths: cpu-packages
	$(MAKE) --no-print-directory -f tests/cpu.mk -j$(JOBS) $(CPU_VARIANTS:%=cpu-test-%)

cpu-packages:
	@dpkg -s $(CPU_PACKAGES) >/dev/null 2>&1 \
	  || { apt-get update -qq && apt-get install -y -qq --no-install-recommends $(CPU_PACKAGES); } \
	  || { echo "Install these packages: $(CPU_PACKAGES)"; exit 1; }

# Unpacks cmocka for AArch64 in the build folder, which leaves the system's architectures as they are.
$(CPU_ARM_CMOCKA):
	mkdir -p $(CPU_ARM)/partial
	cd $(CPU_ARM) && for command in update 'download libcmocka0'; do \
	  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
	    -o Dir::State::Lists=$(CPU_ARM) -o Dir::Cache=$(CPU_ARM) $$command || exit; done
	dpkg -x $(CPU_ARM)/libcmocka0_*.deb $(CPU_ARM)

cpu-build-neon: $(CPU_ARM_CMOCKA)
$(CPU_VARIANTS:%=cpu-build-%): cpu-build-%:
	@cmake -S . -B $(CPU_BUILD)/$* -G Ninja --log-level=WARNING -DLANESORT_CUDA=OFF -DLANESORT_TESTS=ON \
	  $(cpu_cmake_$*) -DCMAKE_C_FLAGS_RELEASE="$(cpu_flags_$*)" >/dev/null
	@ninja --quiet -j1 -C $(CPU_BUILD)/$* test_cpu

cpu-test-simde: cpu-build-simde
	for isa in avx512 portable $$(grep -ow -m1 avx2 /proc/cpuinfo); do \
	  LANESORT_ISA=$$isa $(CPU_BUILD)/simde/tests/test_cpu 'cpu_isa_*' || exit; done

cpu-test-neon: cpu-build-neon
	LANESORT_ISA=neon qemu-aarch64 -L /usr/aarch64-linux-gnu $(CPU_BUILD)/neon/tests/test_cpu 'cpu_isa_*'

cpu-test-tsan: cpu-build-tsan
	LANESORT_TEST_QUICK=1 $(CPU_BUILD)/tsan/tests/test_cpu 'cpu_threads_*'
