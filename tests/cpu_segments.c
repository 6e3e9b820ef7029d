#include "cpu_segments.h"

#include <stdlib.h>

#include "cpu_trial.h"

static segments allocate(int64_t most) {
  int64_t *entries = malloc(2 * (size_t)(most + 1) * sizeof *entries);
  if (!entries) abort();
  return (segments){0, entries, entries + most + 1};
}

static int64_t up_to(uint64_t *state, int64_t most) {
  return (int64_t)(next_random(state) % (uint64_t)(most + 1));
}

static int64_t draw_length(uint64_t *state, int64_t law, int64_t mean, int64_t most) {
  int64_t length = law ? up_to(state, 2 * mean) : mean;
  if (law == 2) length = length * 1000 / (1 + up_to(state, 7000));
  return length < most ? length : most;
}

segments draw_offsets(uint64_t *state, int64_t length, int64_t mean) {
  const int64_t law = up_to(state, 2), margin = up_to(state, 2) ? 0 : length / 2;
  const int64_t end = length - up_to(state, margin), most = 8 + 4 * length / mean;
  segments s = allocate(most);
  s.starts[0] = up_to(state, margin);
  for (; s.count < most && s.starts[s.count] < end; s.count++) {
    s.lengths[s.count] = draw_length(state, law, mean, end - s.starts[s.count]);
    s.starts[s.count + 1] = s.starts[s.count] + s.lengths[s.count];
  }
  return s;
}

segments draw_windows(uint64_t *state, int64_t rows, int64_t length, int64_t mean) {
  const int64_t law = up_to(state, 2);
  segments s = allocate(rows);
  for (; s.count < rows; s.count++) {
    s.lengths[s.count] = draw_length(state, law, mean, length);
    s.starts[s.count] = up_to(state, length - s.lengths[s.count]);
  }
  return s;
}
