"""Each module lists some of a study's figures and tables."""
