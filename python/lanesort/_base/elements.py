"""Element types: `lanesort_type` of lanesort.h, by the names that every framework uses."""

KEY_TYPES = {
    "bool": 1,
    "int8": 2,
    "uint8": 3,
    "int16": 4,
    "uint16": 5,
    "int32": 6,
    "uint32": 7,
    "int64": 8,
    "uint64": 9,
    "float16": 10,
    "bfloat16": 11,
    "float32": 12,
    "float64": 13,
    "float8_e4m3fn": 14,
    "float8_e5m2": 15,
}
_COMPLEX64, _COMPLEX128 = 16, 17

NAMES = {number: name for name, number in KEY_TYPES.items()}
NAMES |= {_COMPLEX64: "complex64", _COMPLEX128: "complex128"}
INDEX_TYPES = {name: KEY_TYPES[name] for name in ("int64", "int32")}

# Values travel by width, as the type of that width that asks least of their alignment.
VALUE_TYPES = {
    1: KEY_TYPES["uint8"],
    2: KEY_TYPES["uint16"],
    4: KEY_TYPES["uint32"],
    8: _COMPLEX64,
    16: _COMPLEX128,
}


def element_type(operand: str, dtype: str, width: int) -> int:
    """The library's type for an operand of a `Call`, from its dtype's name and width in bytes."""
    if operand == "sorter":  # positions in the table read the same with a sign
        return KEY_TYPES[dtype.removeprefix("u")]
    if "values" not in operand:
        if dtype not in KEY_TYPES:
            known = ", ".join(KEY_TYPES)
            raise TypeError(f"cannot sort keys of dtype {dtype}; the key types: {known}")
        return KEY_TYPES[dtype]
    if width not in VALUE_TYPES:
        raise TypeError(f"values must be 1, 2, 4, 8 or 16 bytes wide, and {dtype} takes {width}")
    return VALUE_TYPES[width]
