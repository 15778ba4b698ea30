"""Where a run's first genomes come from."""
