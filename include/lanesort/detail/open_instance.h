/* The first part of every instance: fills in the user's parameters, checks them, and declares the
 * types and the spec. The includer sets LS_TEAM to its thread count, and LS_FUNCTION to how its
 * functions are declared. Like the rest of an instance, this is valid inside a class template. */

#if !defined(LANESORT_KEY) || !defined(LANESORT_ITEMS)
#error "lanesort: define LANESORT_KEY and LANESORT_ITEMS along with LANESORT_NAME"
#endif
#if defined(LANESORT_LESS) && defined(LANESORT_KEY_TYPE)
#error "lanesort: define LANESORT_LESS or LANESORT_KEY_TYPE, not both"
#endif
#ifndef LANESORT_KEY_TYPE
#define LANESORT_KEY_TYPE 0
#endif
#ifndef LANESORT_METHOD
#define LANESORT_METHOD LANESORT_METHOD_AUTO
#endif
#ifndef LANESORT_STABLE
#define LANESORT_STABLE 1
#endif
#ifndef LS_NAN_RULE
#define LS_NAN_RULE LS_NAN_LARGEST
#endif

typedef LANESORT_KEY LS_OWN(key);
#ifdef LANESORT_VALUE
typedef LANESORT_VALUE LS_OWN(value);
LS_REQUIRE(sizeof(LS_OWN(value)) <= 32, "LANESORT_VALUE must have at most 32 bytes");
#endif
LS_REQUIRE(sizeof(LS_OWN(key)) <= 32, "LANESORT_KEY must have at most 32 bytes");
LS_REQUIRE((LANESORT_ITEMS) >= 1 && (LANESORT_ITEMS) <= 64, "LANESORT_ITEMS must be 1 to 64");

#define LS_KEY_BYTES ((int)sizeof(LS_OWN(key)))
#define LS_KEY_IS(type) LS_SAME_TYPE(LS_OWN(key), type)

#ifdef LANESORT_LESS
enum { LS_PRIVATE(type) = 0 };

LS_FUNCTION int LS_PRIVATE(less)(const uint32_t *ls_a, const uint32_t *ls_b) {
  LS_OWN(key) ls_left, ls_right;
  ls_write_item(&ls_left, 0, LS_KEY_BYTES, ls_a);
  ls_write_item(&ls_right, 0, LS_KEY_BYTES, ls_b);
  return (LANESORT_LESS(ls_left, ls_right)) ? 1 : 0;
}
#define LS_LESS LS_PRIVATE(less)

#else
/* NOLINTBEGIN(misc-redundant-expression): most of the terms are 0 */
enum {
  LS_PRIVATE(is_signed) = LS_KEY_IS(signed char) + LS_KEY_IS(short) + LS_KEY_IS(int) +
                          LS_KEY_IS(long) + LS_KEY_IS(long long) + LS_KEY_IS(char) * ((char)-1 < 0),
  LS_PRIVATE(is_integer) = LS_PRIVATE(is_signed) + LS_KEY_IS(bool) + LS_KEY_IS(char) +
                           LS_KEY_IS(unsigned char) + LS_KEY_IS(unsigned short) +
                           LS_KEY_IS(unsigned) + LS_KEY_IS(unsigned long) +
                           LS_KEY_IS(unsigned long long),
  /* Each width has its signed type and then its unsigned one, from LANESORT_I8 on. */
  LS_PRIVATE(integer_type) =
      (int)LANESORT_I8 + (LS_KEY_BYTES == 8 ? 6 : LS_KEY_BYTES / 2 * 2) + !LS_PRIVATE(is_signed),
  LS_PRIVATE(type) = (int)(LANESORT_KEY_TYPE) != 0 ? (int)(LANESORT_KEY_TYPE)
                     : LS_KEY_IS(float)            ? (int)LANESORT_F32
                     : LS_KEY_IS(double)           ? (int)LANESORT_F64
                     : LS_PRIVATE(is_integer) != 0 ? (int)LS_PRIVATE(integer_type)
                                                   : 0
};
/* NOLINTEND(misc-redundant-expression) */
LS_REQUIRE(LS_PRIVATE(type) != 0, "this LANESORT_KEY needs a LANESORT_KEY_TYPE or a LANESORT_LESS");
LS_REQUIRE(LS_PRIVATE(type) == 0 || LS_TYPE_BYTES((int)LS_PRIVATE(type)) == LS_KEY_BYTES,
           "LANESORT_KEY_TYPE must be a key type as wide as LANESORT_KEY");
#define LS_LESS NULL
#endif

LS_FUNCTION ls_spec LS_PRIVATE(spec)(void) {
  const ls_spec spec = {LS_PRIVATE(type), LS_LESS, LS_KEY_BYTES,    LS_WORDS_IN(LS_KEY_BYTES),
                        LANESORT_ITEMS,   LS_TEAM, LANESORT_METHOD, (LANESORT_STABLE) != 0,
                        LS_NAN_RULE};
  return spec;
}
