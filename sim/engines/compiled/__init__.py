"""Runs episodes on lanes, for every task that has kernels, on both of its engines."""
