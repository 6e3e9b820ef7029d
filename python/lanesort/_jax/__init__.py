"""JAX arrays and tracers."""
