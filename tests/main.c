/* The one suite, which each test program runs against its own back end.
 *
 *   test_cpu ['pattern*']      runs the tests whose names match */
#include <stdio.h>
#include <string.h>

#include "fuzz/limits.h"
#include "fuzz/target.h"
#include "merge/suite.h"
#include "ranks/suite.h"
#include "search/suite.h"
#include "select/suite.h"
#include "sort/suite.h"
#include "tables/suite.h"

static void library_reports_its_version(void) {
  char version[32];
  snprintf(version, sizeof version, "%d.%d.%d", LANESORT_VERSION_MAJOR, LANESORT_VERSION_MINOR,
           LANESORT_VERSION_PATCH);
  EXPECT(!strcmp(lanesort_version(), version));
}

static void library_names_and_preloads_the_device(void) {
  char name[128] = "", cut[] = "?????";
  expect_ok(lanesort_device_name(backend.device, NULL, 0));
  expect_ok(lanesort_device_name(backend.device, name, sizeof name));
  expect_ok(lanesort_device_name(backend.device, cut, 3));
  EXPECT(strlen(name) > 2 && !strncmp(cut, name, 2) && cut[2] == '\0' && cut[3] == '?');
  expect_ok(lanesort_preload(backend.device));
  expect_error(lanesort_preload((lanesort_device){5, 0}), LANESORT_ERROR_ARGUMENT, "device|5");
  expect_error(lanesort_device_name(lanesort_cuda(999), name, sizeof name), LANESORT_ERROR_NO_GPU,
               "CUDA");
}

static const test library[] = {
    TEST(library_reports_its_version), TEST(library_names_and_preloads_the_device), {0}};

int main(int argc, char **argv) {
  (void)argc;
  const test *const lists[] = {backend.first,
                               sort_known_answers,
                               sort_orders,
                               sort_lengths,
                               sort_layouts,
                               sort_properties,
                               sort_distribution,
                               sort_sample,
                               sort_radix,
                               sort_bits,
                               sort_ragged,
                               sort_bad_offsets,
                               sort_workspaces,
                               sort_refusals,
                               select_known_answers,
                               select_paths,
                               select_layouts,
                               select_short_rows,
                               select_bracket,
                               select_offsets,
                               select_workspaces,
                               select_refusals,
                               merge_results,
                               merge_refusals,
                               search_results,
                               search_refusals,
                               ranks_known_answers,
                               ranks_results,
                               ranks_refusals,
                               keep_results,
                               keep_refusals,
                               tables_known_answers,
                               tables_results,
                               tables_refusals,
                               library,
                               limit_tests,
                               fuzz_replays,
                               backend.last,
                               NULL};
  return run_suite(backend.name, lists, backend_missing(), argv);
}
