"""More rough fields and wave fields, as train and test CSV files.

    python further.py OUT_DIR [SEED]

`coast` is from Matplotlib's sample data. `depth` (Middlebury's motorcycle, by Scharstein et al.),
`photo` and `cell` are from scikit-image's. `contours` and `tracks` sample the smoothed terrain, and
the rest are synthetic.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib import cbook
from samples import Array, Split, split_raster
from scipy import ndimage, special
from skimage import data, measure
from tasks import write_csv

TESTS = 5000


def random_field(rng: np.random.Generator, shape: tuple[int, ...], slope: float) -> Array:
    """A Gaussian field of unit variance whose power falls as the wavenumber to `-slope`."""
    squares = sum(axis**2 for axis in np.meshgrid(*[np.fft.fftfreq(n) * n for n in shape], indexing="ij"))
    field = np.fft.ifftn(np.fft.fftn(rng.standard_normal(shape)) * (9 + squares) ** (-slope / 4)).real
    return field / field.std()


def probed(rng: np.random.Generator, raster: Array, points: Array, noise: float) -> Split:
    """Noisy values at points within a raster, and exact ones anywhere within the points' bounds."""
    test = rng.uniform(points.min(0), points.max(0), (TESTS, raster.ndim))
    values, exact = (ndimage.map_coordinates(raster, at.T, order=1, mode="nearest") for at in (points, test))
    return points, values + noise * rng.standard_normal(len(points)), test, exact


def lines(starts: Array, length: float, count: int) -> Array:
    """Evenly spaced points along a new last axis, from each start."""
    return np.column_stack([np.repeat(starts, count, 0), np.tile(np.linspace(0, length, count), len(starts))])


def rough(seed: int) -> dict[str, Split]:
    rng = np.random.default_rng(seed)
    land = ndimage.gaussian_filter(cbook.get_sample_data("jacksboro_fault_dem.npz")["elevation"] * 1.0, 2)[140:, :240]
    contours = np.concatenate([line for level in range(320, 1100, 70) for line in measure.find_contours(land, level)])
    gauges = np.vstack([rng.normal(rng.uniform(30, 225, 2), 7, (80, 2)) for _ in range(10)])
    gauges = np.vstack([gauges, rng.uniform(0, 255, (500, 2))])
    rain = 10 * np.maximum(random_field(rng, (256, 256), 3.6) + 0.3, 0) ** 1.5
    ore = np.exp(0.7 * random_field(rng, (64, 64, 64), 4))
    weather = random_field(rng, (32, 32, 256), 6) + 2 * np.sin(np.arange(256) / 8)
    return {
        "coast": split_raster(cbook.get_sample_data("topobathy.npz")["topo"], 2500, seed),
        "depth": split_raster(data.stereo_motorcycle()[2], 7000, seed),
        "photo": split_raster(data.camera() * 1.0, 8000, seed),
        "cell": split_raster(data.cell() * 1.0, 2000, seed, noise=3),
        "contours": probed(rng, land, rng.permutation(contours)[:8000], 0),
        "tracks": probed(rng, land, lines(np.linspace(0, 203, 20)[:, None], 239, 400), 2),
        "rain": probed(rng, rain, gauges, 0.7),
        "ore": probed(rng, ore, lines(rng.uniform(0, 63, (80, 2)), 63, 40), 0.15),
        "stations": probed(rng, weather, lines(rng.uniform(0, 15, (40, 2)), 240, 120), 0.1),
    }


def waves(seed: int) -> dict[str, Split]:
    rng = np.random.default_rng(seed)

    def sampled(rows: int, dims: int, field: Callable[..., Array]) -> Split:
        points, test = rng.uniform(-1, 1, (rows, dims)), rng.uniform(-1, 1, (TESTS, dims))
        return points, field(*points.T) + 0.08 * rng.standard_normal(rows), test, field(*test.T)

    def radius(*offsets: Array) -> Array:
        return np.linalg.norm(offsets, axis=0)

    return {
        "vibrato": sampled(1500, 1, lambda t: np.exp(-t) * np.cos(45 * t + 4 * np.sin(3 * t)) / 2),
        "swell": sampled(2500, 2, lambda x, y: np.sin(17 * x - 9 * y) + 0.6 * np.cos(6 * x + 23 * y + 1)),
        "drum": sampled(2500, 2, lambda x, y: 2 * special.j0(24 * radius(x - 0.3, y))),
        "two_sources": sampled(4000, 2, lambda x, y: np.sin(21 * radius(x - 0.6, y)) + np.sin(21 * radius(x + 0.6, y))),
        "refracted": sampled(3000, 2, lambda x, y: np.sin(19 * (y + 0.2 * np.sin(3 * x)) + 5 * x)),
        "ripples": sampled(6000, 3, lambda x, y, t: np.cos(12 * radius(x + 0.2, y - 0.3) - 9 * t)),
        "bent_front": sampled(6000, 3, lambda x, y, t: np.sin(11 * (x + 0.3 * y * y) - 6 * t)),
        "sound": sampled(8000, 4, lambda x, y, z, t: np.sin(5 * x - 4 * y + 3 * z - 7 * t)),
    }


if __name__ == "__main__":
    out, chosen_seed = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
    out.mkdir(parents=True, exist_ok=True)
    for name, (x_train, u_train, x_test, u_test) in (rough(chosen_seed) | waves(chosen_seed)).items():
        write_csv(out / f"{name}_train.csv", x_train, u_train)
        write_csv(out / f"{name}_test.csv", x_test[:TESTS], u_test[:TESTS])
