"""NumPy arrays, and all else that becomes one: Python data, buffers and columns."""
