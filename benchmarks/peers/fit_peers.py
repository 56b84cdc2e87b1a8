"""What a user would run instead of `vekua fit`, each set up as well as its own docs allow.

    python fit_peers.py PEER [--grid N] SET ...     prints {"mse", "seconds", ...} for each set

A set is SET_train.csv and SET_test.csv, whose last column is the value. `seconds` covers fitting and
predicting, also on any grid of N x N nodes, but not imports or reading. The JAX peers first run once
to compile, and use a GPU if JAX finds one. No peer sees the test values.
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

Array = np.ndarray
# A JAX array, or a tree of them.
Traced = Any


def to_unit_box(train: Array, test: Array, keep_aspect: bool) -> tuple[Array, Array]:
    low, high = train.min(0), train.max(0)
    half = (high - low).max() / 2 if keep_aspect else (high - low) / 2
    return (train - (low + high) / 2) / half, (test - (low + high) / 2) / half


@cache
def adam_loop(loss: Callable, rate: float, steps: int) -> Callable:
    """One compiled program for the whole optimisation: the fastest way to run it in JAX."""
    import jax
    import optax

    adam = optax.adam(rate)

    def run(params: Traced, x: Traced, u: Traced) -> Traced:
        def step(carry: Traced, _: None) -> Traced:
            updates, state = adam.update(jax.grad(loss)(carry[0], x, u), carry[1])
            return (optax.apply_updates(carry[0], updates), state), None

        return jax.lax.scan(step, (params, adam.init(params)), length=steps)[0][0]

    return jax.jit(run)


def vekua_features(block: dict, x: Traced) -> Traced:
    import jax.numpy as jnp

    z = x[:, :2] + jnp.sin(x @ block["inner"] + block["bias"]) @ block["outer"]
    phase = z @ block["omega"]
    waves = jnp.hstack([jnp.sin(phase), jnp.cos(phase)])
    return jnp.hstack([waves, jnp.sqrt((z * z).sum(1, keepdims=True) + 1e-30) * waves])


def ridge_weights(features: Traced, u: Traced) -> Traced:
    import jax.numpy as jnp
    from jax.scipy.linalg import cho_factor, cho_solve

    gram = features.T @ features + 1e-5 * jnp.eye(features.shape[1])
    return cho_solve(cho_factor(gram), features.T @ u)


def vekua_loss(block: dict, x: Traced, u: Traced) -> Traced:
    features = vekua_features(block, x)
    weights = ridge_weights(features, u)
    return ((features @ weights - u) ** 2).mean() + 1e-6 * (weights**2).sum()


def cascade(train: Array, u: Array, test: Array) -> Array:
    """The paper's recipe in double precision: 3 blocks of 24 frequencies, 300 Adam steps each."""
    import jax

    jax.config.update("jax_enable_x64", True)
    train, test = (np.pad(p, ((0, 0), (0, max(0, 2 - p.shape[1])))) for p in to_unit_box(train, test, False))
    rng, residual, prediction = np.random.default_rng(0), u, 0
    for scale, spread in [(5.0, 1e-5), (15.0, 0.1), (30.0, 0.1)]:
        radius, angle = rng.uniform(scale / 2, scale * 1.5, 24), rng.uniform(0, 2 * np.pi, 24)
        block = {
            "inner": rng.normal(0, spread, (train.shape[1], 32)),
            "bias": np.zeros(32),
            "outer": rng.normal(0, spread, (32, 2)),
            "omega": radius * np.array([np.cos(angle), np.sin(angle)]),
        }
        block = adam_loop(vekua_loss, 1e-2, 300)(block, train, residual)
        features = vekua_features(block, train)
        weights = ridge_weights(features, residual)
        residual = residual - features @ weights
        prediction = prediction + vekua_features(block, test) @ weights
    return np.asarray(prediction)


def siren_forward(layers: list, x: Traced) -> Traced:
    import jax.numpy as jnp

    for weight, bias in layers[:-1]:
        x = jnp.sin(30 * (x @ weight + bias))
    return (x @ layers[-1][0] + layers[-1][1])[:, 0]


def siren_loss(layers: list, x: Traced, u: Traced) -> Traced:
    return ((siren_forward(layers, x) - u) ** 2).mean()


def siren(train: Array, u: Array, test: Array) -> Array:
    """Three sine layers of 64, initialised as Sitzmann et al. prescribe; 2000 Adam steps."""
    train, test = (p.astype(np.float32) for p in to_unit_box(train, test, False))
    rng = np.random.default_rng(0)
    layers: list = []
    for fan_in, fan_out in zip([train.shape[1], 64, 64, 64], [64, 64, 64, 1]):
        bound = np.sqrt(6 / fan_in) / 30 if layers else 1 / fan_in
        shapes = [(fan_in, fan_out), (fan_out,)]
        layers.append(tuple(rng.uniform(-bound, bound, shape).astype(np.float32) for shape in shapes))
    layers = adam_loop(siren_loss, 1e-4, 2000)(layers, train, ((u - u.mean()) / u.std()).astype(np.float32))
    return np.asarray(siren_forward(layers, test)) * u.std() + u.mean()


def gaussian_process(train: Array, u: Array, test: Array) -> Array:
    """Exact kriging. Smoothness, a length per axis and the nugget are chosen by maximum likelihood."""
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    train, test = to_unit_box(train, test, False)
    kernels = [
        ConstantKernel() * Matern([0.1] * train.shape[1], nu=nu) + WhiteKernel(1e-2, (1e-8, 10))
        for nu in (0.5, 1.5, np.inf)
    ]
    trials = [GaussianProcessRegressor(k, normalize_y=True).fit(train[:1500], u[:1500]) for k in kernels]
    tuned = max(trials, key=lambda trial: trial.log_marginal_likelihood_value_).kernel_
    model = GaussianProcessRegressor(tuned, optimizer=None, normalize_y=True).fit(train[:10000], u[:10000])
    return np.concatenate([model.predict(part) for part in np.array_split(test, len(test) // 5000 + 1)])


def thin_plate(train: Array, u: Array, test: Array) -> Array:
    """SciPy's local thin-plate spline on 50 neighbours, its smoothing chosen on held-out points."""
    from scipy.interpolate import RBFInterpolator

    train, test = to_unit_box(train, test, True)
    held = min(1000, len(u) // 5)
    unit = len(u) ** (-2 / train.shape[1])

    def held_out_error(smoothing: float) -> float:
        spline = RBFInterpolator(train[held:], u[held:], neighbors=50, smoothing=smoothing)
        return float(((spline(train[:held]) - u[:held]) ** 2).mean())

    best = min(unit * np.logspace(-3, 3, 7), key=held_out_error)
    return RBFInterpolator(train, u, neighbors=50, smoothing=best)(test)


def multipole(train: Array, u: Array, test: Array) -> Array:
    """ferreus_rbf: a global radial basis interpolant in Rust, by the fast multipole method."""
    from ferreus_rbf import RBFInterpolator
    from ferreus_rbf.interpolant_config import InterpolantSettings, RBFKernelType

    train, test = to_unit_box(train, test, True)
    return RBFInterpolator(train, u[:, None], InterpolantSettings(RBFKernelType.Linear)).evaluate(test).ravel()


def linear(train: Array, u: Array, test: Array) -> Array:
    """Delaunay interpolation, with the nearest sample outside the hull."""
    from scipy.interpolate import griddata

    inside = griddata(train, u, test).ravel()
    outside = np.isnan(inside)
    inside[outside] = griddata(train, u, test[outside], method="nearest").ravel()
    return inside


PEERS = {
    "cascade": cascade,
    "siren": siren,
    "gp": gaussian_process,
    "tps": thin_plate,
    "multipole": multipole,
    "linear": linear,
}


COMPILED = ("cascade", "siren")
# What each imports on its first call.
MODULES = dict.fromkeys(COMPILED, "optax") | {"gp": "sklearn.gaussian_process", "multipole": "ferreus_rbf"}


def score(peer: str, name: str, nodes: int) -> dict:
    train, test = (np.loadtxt(f"{name}_{part}.csv", delimiter=",", skiprows=1) for part in ("train", "test"))
    train, points = np.random.default_rng(0).permutation(train), test[:, :-1]
    if nodes:
        axes = np.linspace(train.min(0), train.max(0), nodes).T[:-1]
        points = np.vstack([points, np.stack(np.meshgrid(*axes), -1).reshape(-1, len(axes))])
    samples, values, start = train[:, :-1].copy(), train[:, -1].copy(), time.perf_counter()
    prediction = PEERS[peer](samples, values, points)[: len(test)]
    return {"seconds": time.perf_counter() - start, "mse": float(((prediction - test[:, -1]) ** 2).mean())}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("--grid", type=int, default=0)
    parser.add_argument("sets", nargs="+")
    arguments, device = parser.parse_intermixed_args(), {}
    __import__(MODULES.get(arguments.peer, "scipy.interpolate"))
    if arguments.peer in COMPILED:
        score(arguments.peer, arguments.sets[0], arguments.grid)
        device = {"device": __import__("jax").default_backend()}
    for set_name in arguments.sets:
        print(json.dumps(score(arguments.peer, set_name, arguments.grid) | device))
