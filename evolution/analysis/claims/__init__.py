"""The papers' claims, as tests on any study that has their treatments."""
