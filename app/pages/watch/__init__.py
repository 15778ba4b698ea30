"""The Watch activity: a study as it runs."""
