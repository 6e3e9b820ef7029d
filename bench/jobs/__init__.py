"""Workloads made concrete: each job has an input, a check of an output, and lanesort's call."""
