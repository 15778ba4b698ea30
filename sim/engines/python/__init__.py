"""Runs tasks that are written in plain Python, and have no kernel."""
