/* A user's program, which sorts with the headers alone. */
#include <stdio.h>

#define LANESORT_NAME four
#define LANESORT_KEY int
#define LANESORT_ITEMS 4
#include <lanesort/thread.h>

int main(void) {
  int keys[] = {3, -1, 2, 0};
  four_sort(keys, LANESORT_ASCENDING);
  printf("%d %d %d %d\n", keys[0], keys[1], keys[2], keys[3]);
  return 0;
}
