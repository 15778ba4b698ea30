"""Moore and Stanton 2018."""
