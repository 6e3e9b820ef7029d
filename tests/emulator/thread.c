/* A GPU thread's side of the emulator: entering the kernel, waiting, and asynchronous copies. A
 * thread that waits hands over straight to the next lane, so a warp call costs one switch a lane.
 */
#include <stdlib.h>
#include <string.h>

#include "grid.h"

const emulator_place *emulator_self;

static gpu_thread *running;
static fiber scheduler;

static void resume(fiber *from, gpu_thread *thread) {
  running = thread;
  emulator_self = thread ? &thread->place : NULL;
  fiber_switch(from, thread ? &thread->fiber : &scheduler);
}

static void finish(void) {
  running->state = RETURNED;
  resume(&running->fiber, running->next);
}

static void enter_kernel(void) {
  grid.kernel(grid.params);
  finish();
}

void thread_reset(gpu_thread *thread, emulator_place place) {
  thread->state = READY;
  thread->place = place;
  thread->copy_count = 0;
  fiber_reset(&thread->fiber, enter_kernel);
}

void threads_run(gpu_thread *first) { resume(&scheduler, first); }

uint64_t emulator_wait(emulator_call call, uint32_t value, uint32_t source_lane) {
  gpu_thread *self = running;
  self->state = WAITING;
  self->call = call;
  self->value = value;
  self->source_lane = source_lane;
  resume(&self->fiber, self->next);
  return self->result;
}

static int in_shared(const void *memory, size_t bytes) {
  const uintptr_t offset = (uintptr_t)memory - (uintptr_t)running->place.shared;
  return offset < grid.shared_bytes && bytes <= grid.shared_bytes - offset;
}

static const char *copy_fault(pending_copy copy) {
  if (copy.bytes != 4 && copy.bytes != 8 && copy.bytes != 16) return "a copy of a bad size";
  if (((uintptr_t)copy.to | (uintptr_t)copy.from) % copy.bytes) return "a misaligned copy";
  if (!in_shared(copy.to, copy.bytes)) return "a copy to outside shared memory";
  if (in_shared(copy.from, 1)) return "a copy from shared memory";
  return NULL;
}

void ls_copy_async(void *to, const void *from, int bytes) {
  gpu_thread *self = running;
  const pending_copy copy = {to, from, (size_t)bytes};
  const char *fault = copy_fault(copy);
  if (fault) {
    grid_fail(self, fault);
    finish();
  }
  if (self->copy_count == self->copy_room) {
    self->copy_room = 2 * self->copy_room + 16;
    pending_copy *copies = realloc(self->copies, self->copy_room * sizeof copy);
    if (!copies) abort();
    self->copies = copies;
  }
  self->copies[self->copy_count++] = copy;
  memset(to, DIRT, copy.bytes);
}

void ls_copy_wait(void) {
  while (running->copy_count) {
    const pending_copy copy = running->copies[--running->copy_count];
    memcpy(copy.to, copy.from, copy.bytes);
  }
}
