#include "cpu/row_view.h"

LS_INLINE void encode(int width, int is_float, const ls_codec *codec, ls_cpu_row keys,
                      int64_t first, int64_t count, uint64_t *codes) {
  for (int64_t i = 0; i < count; i++)
    codes[i] = ls_code_at(codec, ls_cpu_element(keys, first + i), width, is_float);
}

void ls_encode_row(ls_key_format format, ls_codec codec, ls_cpu_row keys, int64_t first,
                   int64_t count, uint64_t *codes) {
  const int is_float = format.largest_number != 0;
  if (format.bits == 32 && is_float && keys.stride == 4) { /* in a form that compilers vectorize */
    const uint32_t *dense = (const uint32_t *)keys.start;
    for (int64_t i = 0; i < count; i++)
      codes[i] = (uint64_t)ls_encode32(&codec, dense[first + i]) << 32;
    return;
  }
  switch (format.bits) {
    case 8: encode(1, is_float, &codec, keys, first, count, codes); break;
    case 16: encode(2, is_float, &codec, keys, first, count, codes); break;
    case 32: encode(4, is_float, &codec, keys, first, count, codes); break;
    default: encode(8, is_float, &codec, keys, first, count, codes);
  }
}
