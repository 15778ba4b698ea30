"""How spread out a population's genomes are."""

import numpy as np

from evolution.algorithms.moment import Fitness
from sim.networks.shapes import Weights

Spread = tuple[Fitness, float]
BLOCK = 512  # rows of the distance matrix held at once


def mean_distances(genomes: Weights) -> Spread:
    """Each genome's mean Euclidean distance to the others, and the mean variance of a locus (Equation 3)."""
    count, genes = genomes.shape
    offsets = genomes - genomes[0]  # keeps float32 accurate when the population is close together
    squares = np.einsum("ij,ij->i", offsets, offsets)
    totals, total_square = np.empty(count), 0.0
    for start in range(0, count, BLOCK):
        rows = slice(start, start + BLOCK)
        squared = offsets[rows] @ offsets.T
        squared *= -2
        squared += squares
        squared += squares[rows, None]
        np.fill_diagonal(squared[:, start:], 0)
        np.maximum(squared, 0, out=squared)
        total_square += float(squared.sum())
        totals[rows] = np.sqrt(squared, out=squared).sum(axis=1)
    return totals / (count - 1), total_square / (2 * count * count * max(1, genes))
