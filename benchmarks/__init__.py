"""Each module measures a claim of the manual: `scripts/benchmark NAME`."""
