"""Sorts the column indices in each row of a SciPy CSR matrix, with its values, in one call."""

import sys

import numpy as np
from scipy import sparse

import lanesort


def main() -> None:
    # SciPy leaves the rows of a product unsorted.
    factor = sparse.random(20_000, 20_000, 4e-4, "csr", random_state=np.random.default_rng(0))
    matrix = factor @ factor
    expected = matrix.copy()
    expected.sort_indices()
    misplaced = np.mean(matrix.indices != expected.indices)

    columns, values = matrix.indices, matrix.data
    lanesort.sort_by_key(columns, values, offsets=matrix.indptr, out=(columns, values))
    matrix.has_sorted_indices = True

    if not (np.array_equal(columns, expected.indices) and np.array_equal(values, expected.data)):
        sys.exit("lanesort and SciPy disagree")
    print(f"{matrix.shape[0]} rows with {matrix.nnz} entries, of which {misplaced:.0%} had to move")
    print("Columns and values match SciPy's sort_indices exactly.")


if __name__ == "__main__":
    main()
