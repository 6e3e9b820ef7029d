/* The load, store and exchange of items of type LS_ITEM, named by LS_MOVE. They are typed so that
 * the compiler knows the alignment of the caller's memory. */

LS_DEVICE void LS_MOVE(load)(LS_ITEM *items, const LS_ITEM *from, int valid, int arrangement) {
  const ls_spec spec = LS_PRIVATE(spec)();
  LS_UNROLL for (int i = 0; i < spec.items; i++) {
    const int at = ls_valid_position(&spec, i, valid, arrangement);
    if (at >= 0) {
      items[i] = from[at];
    } else {
      LS_FILL_BYTES((void *)&items[i], 0, sizeof *items);
    }
  }
}

LS_DEVICE void LS_MOVE(store)(LS_ITEM *to, const LS_ITEM *items, int valid, int arrangement) {
  const ls_spec spec = LS_PRIVATE(spec)();
  LS_UNROLL for (int i = 0; i < spec.items; i++) {
    const int at = ls_valid_position(&spec, i, valid, arrangement);
    if (at >= 0) to[at] = items[i];
  }
}

#ifdef LS_HAS_STORAGE
LS_DEVICE void LS_MOVE(exchange)(LS_ITEM *items, int arrangement, LS_OWN(storage) * storage) {
  const ls_spec spec = LS_PRIVATE(spec)();
  const ls_team team = ls_block_team(&spec, storage->words);
  ls_exchange_items(&spec, &team, items, (int)sizeof *items, arrangement & LANESORT_STRIPED);
}
#endif

#undef LS_ITEM
#undef LS_MOVE
