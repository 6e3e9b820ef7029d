"""The peers that are libraries of their own, as contenders."""
