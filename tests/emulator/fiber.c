/* Fiber stacks and the switch between them, announced to AddressSanitizer so that it checks them.
 */
#include "fiber.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Roomy, since sanitizers print their reports from here. Untouched pages cost nothing. */
enum { STACK_BYTES = 256 << 10, FENCE_BYTES = 64 << 10, CACHE_LINE = 64 };

static fiber *leaving, *arriving;

static void announce_departure(void) {
#if defined(__SANITIZE_ADDRESS__)
  __sanitizer_start_switch_fiber(NULL, arriving->stack, arriving->stack_bytes);
#endif
}

/* This is also how a thread's own stack gets its bounds. */
static void announce_arrival(void) {
#if defined(__SANITIZE_ADDRESS__)
  __sanitizer_finish_switch_fiber(NULL, (const void **)&leaving->stack, &leaving->stack_bytes);
#endif
}

static void begin(void) {
  announce_arrival();
  arriving->entry();
}

#if defined(__x86_64__)

void fiber_swap(fiber_context *from, const fiber_context *to);
__asm__(
    ".pushsection .text\n"
    "fiber_swap:\n"
    "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "  mov %rsp, (%rdi)\n"
    "  mov (%rsi), %rsp\n"
    "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "  ret\n"
    ".popsection\n");

/* Lays out six zero registers, `begin` for fiber_swap to return to, and a null caller. */
static void make_context(fiber *self) {
  char *top = self->stack + self->stack_bytes, *used = self->context;
  if (used) ASAN_UNPOISON_MEMORY_REGION(used, (size_t)(top - used));
  void (**frame)(void) = (void (**)(void))top - 8;
  for (int slot = 0; slot < 8; slot++) frame[slot] = slot == 6 ? begin : NULL;
  self->context = frame;
}

#else

#define fiber_swap swapcontext

static void make_context(fiber *self) {
  ASAN_UNPOISON_MEMORY_REGION(self->stack, self->stack_bytes);
  getcontext(&self->context);
  self->context.uc_stack = (stack_t){.ss_sp = self->stack, .ss_size = self->stack_bytes};
  makecontext(&self->context, begin, 0);
}

#endif

/* Stacks end at staggered offsets, or their tops would all fight for the same cache sets. */
static void map_stack(fiber *self) {
  static size_t stacks;
  char *memory = mmap(NULL, FENCE_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory, FENCE_BYTES, PROT_NONE)) {
    perror("a fiber's stack");
    abort();
  }
  self->stack = memory + FENCE_BYTES;
  self->stack_bytes = STACK_BYTES - stacks++ * 13 % 1024 * CACHE_LINE;
}

void fiber_reset(fiber *self, void (*entry)(void)) {
  if (!self->stack) map_stack(self);
  self->entry = entry;
  make_context(self);
}

void fiber_switch(fiber *from, fiber *to) {
  leaving = from;
  arriving = to;
  announce_departure();
  fiber_swap(&from->context, &to->context);
  announce_arrival();
}
