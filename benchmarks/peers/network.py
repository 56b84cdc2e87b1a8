"""vekua's network and the energy that it lowers, in JAX. `docs/networks.md` has the method.

Coefficients are `[domain, y, x, 16]` on the nodes, and values `[domain, y, x, part, 64]` at the cells' points.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from splines import POINTS, WEIGHTS, Spline, pooling

# A JAX array, or a tree of them.
Traced = Any
Convolve = Callable[[Traced, Traced], Traced]

DIRECT = 0.4
# Each layer's side, inputs and outputs.
LAYERS = {
    "field1": (3, 16, 32),
    "field2": (3, 32, 32),
    "field3": (3, 32, 16),
    "gate1": (3, 24, 32),
    "gate2": (1, 32, 96),
}


def by_convolution(x: Traced, weights: Traced) -> Traced:
    return jax.lax.conv_general_dilated(x, weights, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))


def by_product(x: Traced, weights: Traced) -> Traced:
    padded, (_, rows, columns, _) = jnp.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)]), x.shape
    taps = jnp.concatenate([padded[:, j : j + rows, i : i + columns] for j in range(3) for i in range(3)], -1)
    return (taps.reshape(-1, taps.shape[-1]) @ weights.reshape(taps.shape[-1], -1)).reshape(*x.shape[:3], -1)


def initial_weights(rng: np.random.Generator) -> dict[str, np.ndarray]:
    weights = {}
    for (name, (side, inputs, outputs)), noise in zip(LAYERS.items(), [0.3, 0.3, 0, 1, 0]):
        weights[name] = rng.normal(0, noise / side / inputs**0.5, (side, side, inputs, outputs)).astype(np.float32)
        if name in ("field1", "field2"):
            weights[name][1, 1, np.arange(outputs) % inputs, np.arange(outputs)] += 1
    return weights


# The coefficients that a cell takes from each of its nodes, and which of its 6 x 6 functions they are.
_CORNERS = [(y, x, [(j, i) for j in range(4 - 2 * y) for i in range(4 - 2 * x)]) for y in (0, 1) for x in (0, 1)]
FUNCTIONS = np.array([(4 * y + j, 4 * x + i) for y, x, own in _CORNERS for j, i in own])


def gather(nodes: Traced) -> Traced:
    """Each cell's 36 coefficients."""
    count, rows, columns, _ = nodes.shape
    blocks = nodes.reshape(count, rows, columns, 4, 4)
    corners = [blocks[:, y : rows - 1 + y, x : columns - 1 + x, : 4 - 2 * y, : 4 - 2 * x] for y, x, _ in _CORNERS]
    return jnp.concatenate([corner.reshape(count, rows - 1, columns - 1, -1) for corner in corners], -1)


def assemble(shares: Traced) -> Traced:
    count, rows, columns, _ = shares.shape
    return jax.linear_transpose(gather, jax.ShapeDtypeStruct((count, rows + 1, columns + 1, 16), shares.dtype))(shares)[
        0
    ]


def resample(blocks: Traced, matrices: list[np.ndarray], side: int = 4) -> Traced:
    """A matrix along x and one along y, on blocks of `side` x `side` numbers."""
    across, up = (jnp.float32(it).reshape(it.shape[0] // side, side, -1, side) for it in matrices)
    result = jnp.einsum("byxji,YJyj,XIxi->bYXJI", blocks.reshape(*blocks.shape[:3], side, side), up, across)
    return result.reshape(*result.shape[:3], -1)


def paired(up: np.ndarray, across: np.ndarray) -> np.ndarray:
    """From numbers for each point and function of an axis to those for each function and point of a cell."""
    return np.einsum("pf,qf->fpq", up[:, FUNCTIONS[:, 0]], across[:, FUNCTIONS[:, 1]]).reshape(36, -1)


class Setting(NamedTuple):
    """A batch on one level. It holds while the weights change."""

    stiffness: Traced
    # The penalty at the points.
    grip: Traced
    scale: Traced
    features: Traced


class Level:
    """One resolution of a box with walls. `ratio` is the finest cells in one of its own, along x and y."""

    def __init__(self, spline: Spline, cells: np.ndarray, ratio: np.ndarray) -> None:
        order, self.cells, self.area, self.stretch = spline.order, cells, ratio.prod(), (ratio[0] / ratio[1]) ** 0.5

        def derivative(total: int, up: int) -> np.ndarray:
            return paired(spline.at(POINTS, up), spline.at(POINTS, total - up)) * self.stretch ** (2 * up - total)

        weights = np.outer(WEIGHTS, WEIGHTS).ravel()
        values = np.stack([derivative(order, up) for up in range(order + 1)], 1)
        bends = [derivative(order + 1, up) * (2 if 2 * up == order + 1 else 1) ** 0.5 for up in range(order + 2)]
        self.values, self.weighted = jnp.float32(values), jnp.float32(values * weights)
        self.mass = jnp.float32(np.einsum("fap,gap->fg", values * weights, values))
        self.bending = jnp.float32(sum((it * weights) @ it.T for it in bends))
        self.whitening = [spline.whitening(it) for it in cells] if order == 0 else None

        held = [np.pad(np.zeros(it - 1), 1, constant_values=order + 1) for it in cells]
        free = [
            (np.arange(4) >= it[:, None]) * np.append(np.ones(4 * len(it) - 2), [0, 0]).reshape(-1, 4) for it in held
        ]
        self.free = jnp.float32(np.einsum("xi,yj->yxji", *free).reshape(cells[1] + 1, cells[0] + 1, 16))
        self.sides = jnp.float32(np.stack([it > least for it in np.meshgrid(*held) for least in (0, 1)], -1))

    def setting(self, stiffness: Traced, grip: Traced) -> Setting:
        stiffness = stiffness[:, None, None, None] / self.area
        diagonal = (1 + grip) @ (self.values * self.weighted).sum(1).T + stiffness * jnp.diag(self.bending)
        scale = self.free * jax.lax.rsqrt(jnp.maximum(assemble(diagonal), 1e-20))
        solids = 0.5 * jnp.log1p(grip.reshape(*grip.shape[:3], 4, 2, 4, 2).mean((4, 6))).reshape(*grip.shape[:3], 16)
        level = jnp.log1p(80 * stiffness) / 1.5 - 1
        numbers = [1.0, level, level**2, 4 * np.log(self.stretch)]
        features = [
            jnp.pad(solids, [(0, 0), (0, 1), (0, 1), (0, 0)]),
            *(jnp.broadcast_to(jnp.float32(it), (*scale.shape[:3], 1)) for it in numbers),
            jnp.broadcast_to(self.sides, (*scale.shape[:3], 4)),
        ]
        return Setting(stiffness, grip, scale, jnp.concatenate(features, -1))

    def at_points(self, cells: Traced) -> Traced:
        return jnp.tensordot(cells, self.values, 1)

    def tested(self, values: Traced) -> Traced:
        return jnp.tensordot(values, self.weighted, [(3, 4), (1, 2)])

    def operator(self, setting: Setting, change: Traced) -> Traced:
        cells = gather(change)
        penalty = self.tested(setting.grip[..., None, :] * self.at_points(cells))
        return assemble(cells @ self.mass + setting.stiffness * (cells @ self.bending) + penalty)

    def whitened(self, nodes: Traced) -> Traced:
        return resample(nodes, self.whitening) if self.whitening else nodes


class UNet:
    """Flow has levels down to one row of cells; waves and heat have one."""

    def __init__(self, order: int, cells: tuple[int, int], convolve: Convolve) -> None:
        self.spline, self.convolve, sizes = Spline(order), convolve, [np.array(cells)]
        while order and (shorter := sizes[-1].min()) > 1:
            sizes.append(np.floor(sizes[-1] * np.ceil(shorter / 4) / shorter + 0.5).astype(int))
        self.levels = [Level(self.spline, size, sizes[0] / size) for size in sizes]
        links = list(pairwise(sizes))
        self.upsamplings = [[self.spline.upsampling(*pair) for pair in zip(coarse, fine)] for fine, coarse in links]
        self.poolings = [[pooling(*pair) for pair in zip(fine, coarse)] for fine, coarse in links]

    def settings(self, stiffness: Traced, grip: Traced) -> list[Setting]:
        grips = [grip]
        for matrices in self.poolings:
            grips.append(resample(grips[-1], matrices, len(POINTS)))
        return [level.setting(stiffness, it) for level, it in zip(self.levels, grips)]

    def gates(self, weights: Traced, settings: list[Setting]) -> list[Traced]:
        hidden = [jax.nn.relu(self.convolve(it.features, weights["gate1"])) for it in settings]
        return [1 + it @ weights["gate2"][0, 0] for it in hidden]

    def change(self, weights: Traced, settings: list[Setting], gates: list[Traced], residual: Traced) -> Traced:
        residuals, change = [residual], 0
        for matrices in self.upsamplings:
            residuals.append(resample(residuals[-1], [it.T for it in matrices]))
        for index in reversed(range(len(self.levels))):
            level, setting, gate, left = self.levels[index], settings[index], gates[index], residuals[index]
            if index < len(self.upsamplings):
                change = resample(change, self.upsamplings[index])
                left = left - level.operator(setting, change)
            read = level.whitened(setting.scale * left)
            hidden = gate[..., 32:64] * self.convolve(read, weights["field1"])
            hidden = gate[..., 64:] * self.convolve(hidden, weights["field2"])
            given = gate[..., :16] * self.convolve(hidden, weights["field3"]) + DIRECT * gate[..., 16:32] * read
            change = change + setting.scale * level.whitened(given)
        return change
