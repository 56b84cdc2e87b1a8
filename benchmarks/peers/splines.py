"""The networks' basis along one axis, as NumPy matrices. A node owns four coefficients, and a cell
has its near node's four functions and its far node's first two."""

import numpy as np
from numpy.polynomial import legendre, polynomial

Array = np.ndarray

_ROOTS, _WEIGHTS = legendre.leggauss(8)
POINTS, WEIGHTS = (_ROOTS + 1) / 2, _WEIGHTS / 2
# A value and a slope at each end, and two Legendre polynomials integrated twice, by power of s.
_SOLVER = np.array(
    [
        [1, 0, -35.5, 111, -120.5, 44],
        [0, 1, -7, 16.5, -16, 5.5],
        [0, 0, 16, -32, 16, 0],
        [0, 0, -64, 256, -320, 128],
        [0, 0, 14.5, -69, 99.5, -44],
        [0, 0, -1.5, 7.5, -11.5, 5.5],
    ]
).T


def gram(values: Array) -> Array:
    return values.T @ (WEIGHTS[:, None] * values)


class Spline:
    """`order` is 0 for waves and heat, and 1 for a stream function."""

    def __init__(self, order: int) -> None:
        self.order, self.powers = order, _SOLVER
        usual, change = self.usual_energy(), np.eye(6)
        for bubble in (2, 3):
            change[bubble, [0, 1, 4, 5]] = -usual[bubble, [0, 1, 4, 5]] / usual[bubble, bubble]
        self.powers = _SOLVER @ change

    def at(self, places: Array, derivative: int) -> Array:
        """A row for each place in a cell, and a column for each function."""
        return polynomial.polyval(places, polynomial.polyder(self.powers, derivative)).T

    def usual_energy(self) -> Array:
        return gram(self.at(POINTS, 0)) + (0.015, 0.4)[self.order] * gram(self.at(POINTS, 1))

    def whitening(self, cells: int) -> Array:
        """The inverse root of a line's usual energy with a unit diagonal, between neighbouring nodes."""
        energy = np.zeros((4 * cells + 2, 4 * cells + 2))
        for first in range(0, 4 * cells, 4):
            energy[first : first + 6, first : first + 6] += self.usual_energy()
        scale, node = np.diag(energy) ** -0.5, np.arange(len(energy)) // 4
        sizes, modes = np.linalg.eigh(scale[:, None] * energy * scale)
        return np.pad((modes / np.sqrt(sizes)) @ modes.T * (abs(node[:, None] - node) <= 1), (0, 2))

    def upsampling(self, coarse: int, fine: int) -> Array:
        """Each fine cell takes the nearest coefficients, and a node the mean of two cells'."""
        values, matrix = self.at(POINTS, 0), np.zeros((4 * fine + 4, 4 * coarse + 4))
        dual = np.linalg.solve(gram(values), values.T * WEIGHTS)
        for cell in range(fine):
            for point, place in enumerate((cell + POINTS) * coarse / fine):
                first, sampled = 4 * int(place), self.at(np.array([place % 1]), 0)
                matrix[4 * cell : 4 * cell + 6, first : first + 6] += dual[:, [point]] * sampled
        matrix[4 : 4 * fine : 4] /= 2
        matrix[5 : 4 * fine : 4] /= 2
        return matrix


def pooling(fine: int, coarse: int) -> Array:
    """From values at the Gauss points of `fine` cells to their means about those of `coarse` ones."""
    source, target = (np.cumsum([0, *np.tile(WEIGHTS, cells)]) / cells for cells in (fine, coarse))
    overlap = np.minimum(target[1:, None], source[1:]) - np.maximum(target[:-1, None], source[:-1])
    return np.maximum(overlap, 0) / np.diff(target)[:, None]
