"""Algorithms, studies, analysis and the commands. Nothing here needs Qt."""
