/* Opens a level, a block a segment: lists its tiles and buckets, and fits a model to a sample of
 * it, or else sorts the sample and takes evenly spaced splitters. There is one sample at a
 * pseudo-random place in each stretch of equal length, so neither a trend nor a period in the keys
 * misleads it. */
#define LS_PAIRS 1
#include "gpu/distribution/block_sort.h"
#include "gpu/sample/model.h"
#include "gpu/sample/pieces.h"

typedef struct segment {
  ls_bucket source;
  uint32_t start, length; /* the start counts from the source's */
  uint32_t number, first_tile, tiles, first_job, jobs, buckets;
  uint32_t samples, spacing;
  ls_word varying;
} segment;

LS_DEVICE uint32_t sample_position(const segment *own, uint32_t sample) {
  uint32_t hash = (sample + own->start + 1) * 0x9e3779b1u;
  hash = (hash ^ hash >> 15) * 0x85ebca6bu;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
  return sample * own->spacing + ls_multiply_high(hash, own->spacing);
}

/* Each thread takes a run of neighbouring tiles of the source's segment, in whole groups. So they
 * are numbered as in the level, and the first and last groups may reach into other segments. */
LS_DEVICE ls_pieces own_pieces(const ls_bucket *source) {
  const uint32_t start = source->first_tile / LS_TILE_GROUP * LS_TILE_GROUP;
  const uint32_t end = source->first_tile + source->tiles, round = ls_threads() * LS_TILE_GROUP;
  const uint32_t each = (end - start + round - 1) / round * LS_TILE_GROUP;
  const uint32_t first = start + ls_thread() * each;
  const ls_pieces run = {first, ls_min32(first + each, end), 0};
  return run;
}

typedef struct __attribute__((aligned(2 * LS_TILE_GROUP))) offset_group {
  uint32_t of_two[LS_TILE_GROUP / 2];
} offset_group;

LS_DEVICE uint32_t offset_in(offset_group group, int tile) {
  return group.of_two[tile / 2] >> tile % 2 * 16 & 0xffff;
}

/* Loads the pieces of the group from tile `first`. Those outside the segment, whose offsets may
 * never have been written, are empty. */
LS_DEVICE void load_pieces(const ls_sample_params *params, const ls_bucket *source, uint32_t first,
                           ls_piece_span *pieces) {
  LS_ASSERT(source->count == 1);
  const uint32_t tile = first - source->first_tile;
  if (tile < source->tiles && tile + LS_TILE_GROUP <= source->tiles) {
    const offset_group *at =
        (const offset_group *)ls_offset_of(&params->source, first, source->first);
    const offset_group starts = at[0], ends = at[1];
    LS_UNROLL for (int i = 0; i < LS_TILE_GROUP; i++) {
      pieces[i].offset = offset_in(starts, i);
      pieces[i].count = offset_in(ends, i) - pieces[i].offset;
    }
    return;
  }
  LS_UNROLL for (int i = 0; i < LS_TILE_GROUP; i++) {
    const ls_piece_span none = {0, 0};
    pieces[i] = tile + i < source->tiles ? ls_piece_in(&params->source, source, tile + i) : none;
  }
}

/* Finds where a bucket starts and how long it is. Returns the position of this thread's pieces. */
LS_DEVICE uint32_t measure_bucket(const ls_sample_params *params, segment *own) {
  const ls_pieces run = own_pieces(&own->source);
  uint32_t count = 0, before = 0;
  LS_ROLLED for (uint32_t first = run.first; first < run.end; first += LS_TILE_GROUP) {
    ls_prefetch(ls_offset_of(&params->source, first, own->source.first));
  }
  LS_ROLLED for (uint32_t first = run.first; first < run.end; first += LS_TILE_GROUP) {
    ls_piece_span pieces[LS_TILE_GROUP];
    load_pieces(params, &own->source, first, pieces);
    LS_UNROLL for (int i = 0; i < LS_TILE_GROUP; i++) {
      count += pieces[i].count;
      before += pieces[i].offset;
    }
  }
  const ls_scan scan = ls_block_scan(count, ls_shared_piece_state()->counts);
  own->start = ls_block_scan(before, ls_shared_piece_state()->offsets).total;
  own->length = scan.total;
  return scan.before;
}

/* Rows are numbered in order. Other segments take their numbers as they come. */
LS_DEVICE void number_tiles_and_buckets(const ls_sample_params *params, segment *own) {
  const ls_sample_level *level = &params->level;
  ls_sample_state *state = params->state;
  uint32_t *firsts = ls_shared_piece_state()->marks;
  own->tiles = (own->length + params->tile_keys - 1) / params->tile_keys;
  own->jobs = ls_min32((own->length + level->job_keys - 1) / level->job_keys,
                       level->most_buckets / level->job_buckets);
  own->buckets = own->jobs * level->job_buckets;
  if (!params->level.tiles) {
    own->first_tile = own->source.row * own->tiles;
    own->first_job = own->source.row * own->jobs;
    if (ls_thread() || own->source.row) return;
    const ls_sample_state fresh = {
        {params->rows * own->tiles, 0}, {params->rows * own->jobs, 0}, 0, 0, 0, 0, 1, {0}};
    *state = fresh;
    return;
  }
  if (ls_thread() == 0) firsts[0] = ls_atomic_add(&state->tiles[params->level_number], own->tiles);
  if (ls_thread() == 1) firsts[1] = ls_atomic_add(&state->buckets[params->level_number], own->jobs);
  ls_sync_block();
  own->first_tile = firsts[0];
  own->first_job = firsts[1];
}

/* Leaves each tile's pieces to map_bucket. */
LS_DEVICE void list_tiles_and_buckets(const ls_sample_params *params, const segment *own) {
  const ls_sample_level *level = &params->level;
  LS_ROLLED for (uint32_t number = ls_thread(); number < own->jobs; number += ls_threads()) {
    const ls_bucket bucket = {
        own->source.start + own->start, own->source.row,   own->first_tile, own->tiles,
        number * level->job_buckets,    level->job_buckets};
    level->buckets[own->first_job + number] = bucket;
  }
  if (!level->tiles) return;
  LS_ROLLED for (uint32_t number = ls_thread(); number < own->tiles; number += ls_threads()) {
    const uint32_t position = number * params->tile_keys;
    const ls_sample_tile tile = {own->source,
                                 {0, 0, 0},
                                 own->start,
                                 position,
                                 ls_min32(own->length - position, params->tile_keys),
                                 own->number,
                                 own->first_job * level->job_buckets,
                                 own->buckets};
    level->tiles[own->first_tile + number] = tile;
  }
}

/* Goes through this thread's pieces, which start at `position`. Notes the offset of each sample in
 * them, and which of them open or close a tile. A piece is no longer than a tile. */
LS_DEVICE void map_bucket(const ls_sample_params *params, const segment *own, uint32_t position,
                          uint32_t *sample_offsets) {
  const ls_pieces run = own_pieces(&own->source);
  const uint32_t tile_keys = params->tile_keys;
  ls_sample_tile *tiles = params->level.tiles + own->first_tile;
  uint32_t sample = position / own->spacing, sampled = sample_position(own, sample);
  if (sampled < position) sampled = sample_position(own, ++sample);
  uint32_t opened = (position + tile_keys - 1) / tile_keys;
  ls_piece_span pieces[LS_TILE_GROUP] = {{0, 0}};
  LS_ROLLED for (uint32_t number = run.first; number < run.end; number++) {
    if (number % LS_TILE_GROUP == 0) load_pieces(params, &own->source, number, pieces);
    const ls_piece_span piece = pieces[0];
    LS_UNROLL for (int i = 1; i < LS_TILE_GROUP; i++) pieces[i - 1] = pieces[i];
    const uint32_t tile = number - own->source.first_tile;
    const uint32_t end = position + piece.count, boundary = opened * tile_keys;
    LS_ROLLED for (; sampled < end && sample < own->samples;
                   sampled = sample_position(own, ++sample)) {
      sample_offsets[sample] = tile * tile_keys + piece.offset + sampled - position;
    }
    if (boundary > position && boundary <= end) tiles[opened - 1].pieces.end = tile + 1;
    if (boundary < end) {
      tiles[opened].pieces.first = tile;
      tiles[opened++].pieces.skip = boundary - position;
    }
    if (piece.count && (end == own->length || end == opened * tile_keys))
      tiles[opened - 1].pieces.end = tile + 1;
    position = end;
  }
}

LS_DEVICE ls_word code_at_place(const ls_block_items *block, uint32_t place) {
  return ls_item_code(block->pass, block->words[ls_origin_of(block, (int)place)]);
}

LS_DEVICE void take_splitters(const ls_sample_params *params, const segment *own,
                              const ls_block_items *block) {
  LS_ROLLED for (uint32_t number = ls_thread(); number + 1 < own->buckets; number += ls_threads()) {
    const uint32_t place = (number + 1) * own->samples / own->buckets - 1;
    ls_splitter splitter = {code_at_place(block, place), UINT32_MAX};
    if (code_at_place(block, place + 1) == splitter.code)
      splitter.position = sample_position(own, ls_origin_of(block, (int)place));
    params->level.splitters[own->first_job * params->level.job_buckets + number] = splitter;
  }
}

/* Turns the cells' counts of samples into steps, of which each bucket has as many. */
LS_DEVICE void scan_cells(const segment *own, uint32_t *cells, uint32_t count) {
  enum { POINT = 15 }; /* of the fixed-point steps a sample */
  const uint32_t steps = ((own->buckets * LS_BUCKET_STEPS - 1) << POINT) / own->samples;
  const uint32_t each = (count + ls_threads() - 1) / ls_threads(), first = ls_thread() * each;
  const uint32_t end = ls_min32(first + each, count);
  uint32_t total = 0;
  LS_ROLLED for (uint32_t cell = first; cell < end; cell++) total += cells[cell];
  uint32_t samples = ls_block_scan(total, ls_shared_collectives()->cell_scan).before;
  LS_ROLLED for (uint32_t cell = first; cell < end; cell++) {
    const uint32_t step = samples * steps >> POINT;
    samples += cells[cell];
    cells[cell] = step << 16 | ((samples * steps >> POINT) - step);
  }
  ls_sync_block();
}

/* The square root, to within one step of Newton's method. */
LS_DEVICE uint32_t rough_root(uint32_t x) {
  const uint32_t guess = 1u << (ls_log(x | 1) + 1) / 2;
  return (guess + x / guess) / 2;
}

/* Writes the segment's model, and returns whether it fits: whether no bucket is over its share of
 * the sample by more than five standard deviations. `cells` and the counters after them were
 * cleared. The highest bit of `varying` is the highest in which the sample's codes differ. */
LS_DEVICE int fit_model(const ls_sample_level *level, const segment *own,
                        const ls_block_items *block, const ls_word *items, uint32_t *cells,
                        ls_word *varying) {
  uint32_t *counters = cells + (1 << LS_MOST_CELL_BITS), points[LS_ITEMS];
  ls_word codes[LS_ITEMS];
  LS_EACH_ITEM(i) codes[i] = ls_item_code(block->pass, items[i]);
  const ls_code_range whole = ls_find_code_range(block, codes);
  const ls_code_range range = ls_draw_in_extremes(block, codes, whole, 0);
  if (!ls_thread()) *varying = whole.least ^ whole.greatest;
  const ls_word width = range.greatest - range.least;
  const int shift = ls_leading_zeros(width | 1);
  const uint32_t top = ls_leading_bits(width | 1, shift);
  ls_model model = {range.least, width, (uint32_t)shift, ls_scale_under(~top, top), 0};
  const int real = (int)(block->count - ls_first_striped());
  LS_EACH_ITEM(i) {
    points[i] = ls_model_point(&model, codes[i]);
    if (LS_LANES * i < real) ls_atomic_add(&cells[points[i] >> (32 - level->cell_bits)], 1);
  }
  ls_sync_block();
  scan_cells(own, cells, 1u << level->cell_bits);
  LS_EACH_ITEM(i) {
    const uint32_t bucket = ls_modelled_bucket(cells, level->cell_bits, points[i]);
    if (LS_LANES * i < real) ls_atomic_add(&counters[bucket], 1);
  }
  ls_model *kept = ls_model_of(level, own->number);
  LS_ROLLED for (uint32_t cell = ls_thread(); cell < 1u << level->cell_bits; cell += ls_threads()) {
    ((uint32_t *)(kept + 1))[cell] = cells[cell];
  }
  ls_sync_block();
  uint32_t fullest = 0;
  LS_ROLLED for (uint32_t bucket = ls_thread(); bucket < own->buckets; bucket += ls_threads()) {
    fullest = ls_max32(fullest, counters[bucket]);
  }
  const uint32_t share = own->samples / own->buckets;
  model.fits = !ls_sync_block_any(fullest > share + 1 + 5 * rough_root(share));
  if (!ls_thread()) *kept = model;
  return model.fits;
}

LS_DEVICE void load_samples(const ls_sample_params *params, const segment *own,
                            const ls_block_items *block, ls_word *items) {
  const ls_compact_operand *keys = &params->pass.from[LS_KEYS];
  const ls_compact_row row = ls_split_row(own->source.row, params->pass.inner_rows);
  const uint32_t first = ls_first_striped(), *sample_offsets = (const uint32_t *)block->words;
  uint32_t shifts[LS_ITEMS];
  LS_EACH_ITEM(i) {
    const uint32_t sample = ls_min32(first + LS_LANES * i, block->count - 1);
    shifts[i] = (params->level_number ? sample_offsets[sample] : sample_position(own, sample)) -
                (first + LS_LANES * i);
  }
  ls_load_keys(keys, ls_compact_at(keys, row, own->source.start), shifts, items);
}

/* Three of its passes cost less than a sample sort, and four less than one that needs splitters. */
LS_DEVICE int radix_is_faster(const ls_pass *pass, ls_word varying, int fits) {
  varying >>= ls_count_ones(pass->ignored >> (64 - LS_CODE_BITS));
  return !(varying >> 24) || (!fits && !(varying >> 16 >> 16));
}

LS_DEVICE void split_segment(const ls_sample_params *params, uint32_t number) {
  ls_block_items block = ls_sorting_block(&params->pass);
  segment *kept = (segment *)(block.words + ls_capacity()); /* The sort needs the registers. */
  uint32_t *cells = (uint32_t *)((char *)kept + LS_SEGMENT_BYTES), position = 0;
  segment own = {{0, number, 0, 0, 0, 0}, 0, params->length, number, 0, 0, 0, 0, 0, 0, 0, 0};
  if (params->level_number) {
    own.source = params->source.buckets[number];
    position = measure_bucket(params, &own);
  } else if (params->longs) {
    own.source.start = params->longs[number].start;
    own.source.row = params->longs[number].row;
    own.length = (uint32_t)params->longs[number].length;
  }
  if (!own.length) return;
  number_tiles_and_buckets(params, &own);
  const uint32_t wanted = ls_min32(own.jobs * params->level.job_samples, ls_capacity());
  own.spacing = (own.length + wanted - 1) / wanted;
  own.samples = own.length / own.spacing;
  list_tiles_and_buckets(params, &own);
  if (!ls_thread()) *kept = own;
  LS_ROLLED for (uint32_t at = ls_thread(); at < (1 << LS_MOST_CELL_BITS) + own.buckets;
                 at += ls_threads()) {
    cells[at] = 0;
  }
  if (params->level_number) {
    ls_sync_block();
    map_bucket(params, &own, position, (uint32_t *)block.words);
    ls_sync_block();
  }

  ls_set_count(&block, own.samples);
  ls_word items[LS_ITEMS];
  if (ls_has_items(&block)) {
    load_samples(params, &own, &block, items);
  } else {
    LS_UNSET(items);
  }
  const int fits = fit_model(&params->level, kept, &block, items, cells, &kept->varying);
  if (params->declined && !params->level_number &&
      radix_is_faster(&params->pass, kept->varying, fits)) {
    if (ls_thread()) return;
    *params->declined = 1;
    params->state->tiles[0] = params->state->buckets[0] = 0;
    return;
  }
  if (fits) return;
  LS_ASSERT(kept->samples >= kept->buckets);
  LS_EACH_ITEM(i) items[i] = ls_here_word(items[i]);
  ls_sort_items(&block, items, 1);
  take_splitters(params, kept, &block);
}

typedef char segment_fits[sizeof(segment) <= LS_SEGMENT_BYTES ? 1 : -1];

LS_KERNEL(LS_NAME, LS_MOST_THREADS, ls_sample_params) {
  const ls_sample_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  uint32_t segments = params->rows;
  if (params->declined && !params->level_number && !ls_thread()) *params->declined = 0;
  if (params->level_number) {
    segments = params->state->buckets[params->level_number - 1];
  } else if (params->longs) {
    segments = params->bin_counts->bad ? 0 : ls_upper(params->bin_counts->longs);
  } else if (ls_is_presorted(params)) {
    return;
  }
  LS_ROLLED for (uint32_t number = ls_block(); number < segments; number += ls_blocks()) {
    split_segment(params, number);
    ls_sync_block();
  }
}
