/* Hands each step to the operation's own. */
#include "fuzz/call.h"

static void list_operands(any_run *run, test_tensor *operands, int count) {
  for (int i = 0; i < count; i++) {
    if (tensor_view(&operands[i])) run->operands[run->count++] = &operands[i];
  }
}

static void adopt(any_run *run, test_tensor *operands, int count, test_tensor *keys,
                  test_tensor *workspace, lanesort_options *options) {
  list_operands(run, operands, count);
  if (run->ragged) list_operands(run, run->ragged->operands, RAGGED_OPERANDS);
  run->keys = keys;
  run->workspace = workspace;
  run->options = options;
}

void any_prepare(any_run *run, any_case c, lanesort_device device) {
  *run = (any_run){.operation = c.operation};
  if (c.operation == SORT) {
    sort_run *own = &run->sort;
    c.sort.own_workspace = 1;
    sort_prepare(own, c.sort);
    run->ragged = &own->ragged;
    run->axis = &own->c.axis;
    adopt(run, own->operands, SORT_OPERANDS, &own->keys, &own->workspace, &own->options);
  } else if (c.operation == SELECT) {
    select_run *own = &run->select;
    c.select.own_workspace = 1;
    select_prepare(own, c.select);
    run->ragged = &own->ragged;
    run->axis = &own->c.axis;
    adopt(run, own->operands, SELECT_OPERANDS, &own->keys, &own->workspace, &own->options);
  } else if (c.operation == MERGE) {
    merge_run *own = &run->merge;
    c.merge.own_workspace = 1;
    merge_prepare(own, c.merge);
    run->axis = &own->c.axis;
    adopt(run, own->operands, MERGE_OPERANDS, &own->a, &own->workspace, &own->options);
  } else if (c.operation == RANKS) {
    ranks_run *own = &run->ranks;
    c.ranks.own_workspace = 1;
    ranks_prepare(own, c.ranks);
    run->ragged = &own->ragged;
    run->axis = &own->c.axis;
    adopt(run, own->operands, RANKS_OPERANDS, &own->keys, &own->workspace, &own->options);
  } else if (c.operation == KEEP) {
    keep_run *own = &run->keep;
    c.keep.own_workspace = 1;
    keep_prepare(own, c.keep);
    adopt(run, own->operands, KEEP_OPERANDS, &own->logits, &own->workspace, &own->options);
  } else if (c.operation == TABLES) {
    tables_run *own = &run->tables;
    c.tables.own_workspace = 1;
    tables_prepare(own, c.tables);
    if (c.tables.call == GATHER) run->axis = &own->c.axis;
    adopt(run, own->operands, TABLES_OPERANDS, own->inputs, &own->workspace, &own->options);
  } else {
    search_run *own = &run->search;
    c.search.own_workspace = 1;
    search_prepare(own, c.search);
    adopt(run, own->operands, SEARCH_OPERANDS, &own->queries, &own->workspace, &own->options);
  }
  for (int i = 0; i < run->count; i++) run->operands[i]->view.device = device;
  if (device.kind != backend.device.kind) describe_more(", moved to the CPU");
}

void any_give_workspace(any_run *run, size_t bytes) {
  describe_more(", but given %zu bytes", bytes);
  tensor_make_workspace(run->workspace, bytes, &(random_bits){bytes + run->keys->bytes});
  tensor_upload(run->workspace);
  run->options->workspace = run->workspace->view.data;
  run->options->workspace_bytes = bytes;
}

lanesort_status any_query(const any_run *run, lanesort_workspace_size *size) {
  run->options->query = size;
  const lanesort_status status = any_call(run);
  run->options->query = NULL;
  return status;
}

/* Whether lanesort_sort_array can make the call. */
static int sorts_an_array(const sort_run *run) {
  const lanesort_tensor *keys = &run->keys.view;
  return run->c.outputs == KEYS_IN_PLACE && !run->c.value_type && keys->rank == 1 && keys->shape &&
         !keys->strides && !run->c.axis;
}

lanesort_status any_call(const any_run *run) {
  if (run->operation == SELECT) return select_call(&run->select);
  if (run->operation == MERGE) return merge_call(&run->merge);
  if (run->operation == SEARCH) return search_call(&run->search);
  if (run->operation == RANKS) return ranks_call(&run->ranks);
  if (run->operation == KEEP) return keep_call(&run->keep);
  if (run->operation == TABLES) return tables_call(&run->tables);
  if (!sorts_an_array(&run->sort)) return sort_call(&run->sort);
  const lanesort_tensor *keys = &run->keys->view;
  const lanesort_options options = ragged_options(run->ragged, *run->options);
  return lanesort_sort_array(keys->data, keys->shape[0], keys->type, keys->device, &options);
}

int any_verify(any_run *run, lanesort_status status) {
  if (run->ragged && ragged_is_refused(run->ragged))
    return expect_error(status, LANESORT_ERROR_ARGUMENT, "offsets[") && any_matches_images(run);
  if (!expect_ok(status)) return 0;
  if (run->operation == SORT) return sort_verify(&run->sort);
  if (run->operation == SELECT) return select_verify(&run->select);
  if (run->operation == RANKS) return ranks_verify(&run->ranks);
  if (run->operation == KEEP) return keep_verify(&run->keep);
  if (run->operation == TABLES) return tables_verify(&run->tables);
  return run->operation == MERGE ? merge_verify(&run->merge) : search_verify(&run->search);
}

int any_matches_images(const any_run *run) {
  for (int i = 0; i < run->count; i++) {
    if (!tensor_check(run->operands[i], -1)) return 0;
  }
  return tensor_check(run->workspace, 0);
}

void any_release(any_run *run) {
  for (int i = 0; i < run->count; i++) tensor_free(run->operands[i]);
  tensor_free(run->workspace);
  if (run->operation == RANKS) ranks_release(&run->ranks); /* for its lists */
}
