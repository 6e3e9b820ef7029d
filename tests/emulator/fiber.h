/* Fibers: stacks that hand the processor to each other. A kernel switches at every shuffle, so on
 * x86-64 the switch is a dozen instructions; elsewhere it is swapcontext, some 50 times slower. */
#ifndef FIBER_H
#define FIBER_H

#include <stddef.h>

#if defined(__x86_64__)
typedef void *fiber_context; /* the stack pointer, with the saved registers above it */
#else
#include <ucontext.h>
typedef ucontext_t fiber_context;
#endif

/* Zero is a fiber with no stack yet, and also stands for the stack of the calling thread. */
typedef struct fiber {
  fiber_context context;
  char *stack;
  size_t stack_bytes;
  void (*entry)(void);
} fiber;

/* Makes the next switch to `self` call `entry`, which must not return. Drops whatever `self` was
 * doing, and keeps its stack. */
void fiber_reset(fiber *self, void (*entry)(void));

/* Suspends `from`, which is running, and resumes `to`. Only one thread may use fibers at a time. */
void fiber_switch(fiber *from, fiber *to);

#endif
