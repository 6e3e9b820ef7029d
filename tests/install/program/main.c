/* A user's program, which sorts with the library. */
#include <lanesort.h>
#include <stdio.h>

int main(void) {
  int32_t keys[] = {3, -1, 2, 0};
  if (lanesort_sort_array(keys, 4, LANESORT_I32, lanesort_cpu(), NULL) != LANESORT_OK) {
    puts(lanesort_error_message());
    return 1;
  }
  printf("%d %d %d %d\n", keys[0], keys[1], keys[2], keys[3]);
  return 0;
}
