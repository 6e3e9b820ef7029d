"""The arrays of any library that has DLPack and the array API standard."""
