# `make -j` builds the benchmark of the primitives beside the toolkit's CUB, and `make compile-time`
# times the compilation of one kernel with each. It stands apart from the CMake build since it needs
# only the headers, and minutes of processor time that nothing else should wait for.

NVCC ?= nvcc
ARCH ?= native
OUT ?= ../../build/bench-primitives
FLAGS = -std=c++17 -O2 -arch=$(ARCH) -I../../include
HEADERS = $(wildcard ../../include/lanesort/*.h* ../../include/lanesort/detail/*.h)

PROBLEMS = $(foreach tile,4096 2048 1024 512 256,$(foreach key,u32 f32,$(key)-1-$(tile) $(key)-0-$(tile)))
DEFINE = $(join -DBENCH_KEY= -DBENCH_PAIRS= -DBENCH_TILE=,$(subst -, ,$*))

$(OUT)/bench_primitives: $(OUT)/main.o $(PROBLEMS:%=$(OUT)/cub-%.o) $(PROBLEMS:%=$(OUT)/ours-%.o)
	$(NVCC) $(FLAGS) -o $@ $^

$(OUT)/main.o: main.cu variant.h | $(OUT)
	$(NVCC) $(FLAGS) -c -o $@ $<

$(OUT)/cub-%.o: cub.cu variant.h | $(OUT)
	$(NVCC) $(FLAGS) $(DEFINE) -c -o $@ $<

$(OUT)/ours-%.o: ours.cu variant.h $(HEADERS) | $(OUT)
	$(NVCC) $(FLAGS) $(DEFINE) -c -o $@ $<

$(OUT):
	mkdir -p $@

.PHONY: compile-time
compile-time: SHELL = bash
compile-time: | $(OUT)
	@for library in lanesort cub; do \
	  TIMEFORMAT="$$library: %R s"; \
	  time $(NVCC) $(FLAGS) -DTWIN_$$library -c -o $(OUT)/twin.o twin.cu || exit; \
	done
