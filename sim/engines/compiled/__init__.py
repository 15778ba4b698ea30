"""Runs batches of episodes on lanes. It serves every task, and both of each task's engines."""
