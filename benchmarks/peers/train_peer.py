"""`vekua train` in JAX, in full f32: the same network, stages, loss and optimiser.

    python train_peer.py wave|heat|flow XxY BATCH STEPS [WEIGHTS]

It prints the seconds of one of Adam's steps, and the share of the squared residual that a pass leaves at the
end. Started from vekua's own WEIGHTS, a small share shows that the network is the same.

The whole training is one compiled program, with the faster of two ways to convolve. Its domains are boxes with
discs that stay on the device, whereas vekua's time includes drawing new ones on the host.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from network import FUNCTIONS, LAYERS, Convolve, Setting, Traced, UNet, assemble, by_convolution, by_product, gather
from network import initial_weights as untrained
from numpy.polynomial import polynomial
from splines import POINTS

jax.config.update("jax_default_matmul_precision", "highest")

POOL, RATE, RESET, RESIDUAL_SHARE = 64, 4e-3, 1 / 30, 0.01
# A visit to a batch is the five stages of this Runge-Kutta method, or five steps of flow.
DIAGONAL = 0.25
TABLEAU = np.array(
    [
        [0, 0, 0, 0, 0],
        [1 / 2, 0, 0, 0, 0],
        [17 / 50, -1 / 25, 0, 0, 0],
        [371 / 1360, -137 / 2720, 15 / 544, 0, 0],
        [25 / 24, -49 / 48, 125 / 16, -85 / 12, 0],
    ],
    np.float32,
)
VISIT = len(TABLEAU)


class Domains(NamedTuple):
    stiffness: Traced
    grip: Traced
    # For the source and for the solids' values, and each part: a height, rates in x, y and t, and a phase.
    waves: Traced
    age: Traced
    # The field, and its rate and acceleration or its two earlier states.
    fields: Traced


class Training:
    def __init__(self, equation: str, cells: tuple[int, int], convolve: Convolve, steps: int, rate: float) -> None:
        self.equation, self.is_flow = equation, equation == "flow"
        self.unet = UNet(int(self.is_flow), cells, convolve)
        self.level = self.unet.levels[0]
        self.adam = optax.adam(optax.warmup_cosine_decay_schedule(0, rate, steps // 50, steps))
        x, y = np.meshgrid(*map(np.arange, cells))
        across, up = (it.ravel() for it in np.meshgrid(POINTS, POINTS))
        self.x, self.y = jnp.float32(x[..., None] + across), jnp.float32(y[..., None] + up)

    def pool(self, rng: np.random.Generator) -> Domains:
        cells, parts, share = self.level.cells, 1 + self.is_flow, np.sqrt(rng.uniform(0.1, 1.05, POOL))
        stiffness = {
            "wave": (DIAGONAL * share) ** 2,
            "heat": DIAGONAL * share**2,
            "flow": np.minimum(0.3, share / 4 * np.exp(rng.uniform(np.log(0.008), np.log(1.5), POOL))),
        }[self.equation]
        distance = np.full((POOL, *self.x.shape), np.inf)
        for _ in range(2):
            x, y, radius = rng.uniform([0, 0, 0.7], [*cells, 0.8 + 0.27 * cells.min()], (POOL, 1, 1, 1, 3)).T
            distance = np.minimum(distance, np.hypot(self.x - x.T, self.y - y.T) - radius.T)
        ramp, penalty = np.clip(0.5 - distance / 0.4, 0, 1), np.full(POOL, 30) if self.is_flow else stiffness / 0.12**2
        waves = rng.uniform(-1, 1, (POOL, 2, parts, 5)) * [1, 1, 1, 0.3, np.pi]
        waves[..., 0] *= np.array([0.002, 0.1] if self.is_flow else [0.02, 1])[:, None]
        waves[:, 1, :, 1:3] *= not self.is_flow
        grip = penalty[:, None, None, None] * ramp**2 * (3 - 2 * ramp)
        fields = np.zeros((POOL, 3, *self.level.free.shape))
        return Domains(*map(jnp.float32, (stiffness, grip, waves, np.zeros(POOL), fields)))

    def residual(self, batch: Domains, setting: Setting, fraction: Traced, guess: Traced, pull: Traced) -> Traced:
        """Of a guess, from which inertia pulls by `pull` at the points."""
        height, along, up, rate, phase = jnp.moveaxis(batch.waves, (3, 1), (0, 1))[..., None, None, :, None]
        now = (batch.age + fraction)[:, None, None, None, None]
        source, given = height * jnp.cos(along * self.x[..., None, :] + up * self.y[..., None, :] + rate * now + phase)
        cells = gather(guess)
        loads = pull + source + setting.grip[..., None, :] * (given - self.level.at_points(cells))
        return assemble(self.level.tested(loads) - setting.stiffness * (cells @ self.level.bending))

    def learn(self, learner: Traced, settings: list[Setting], residual: Traced) -> Traced:
        """One of Adam's steps. Gives the learner, the stage's change, and the share that its first pass left."""

        def loss(weights: Traced) -> Traced:
            gates, left, total, changes, shares = self.unet.gates(weights, settings), residual, 0, [], []
            for _ in range(2 if self.is_flow else 3):
                change = self.unet.change(weights, settings, gates, left)
                changes.append(jax.lax.stop_gradient(change))
                after = left - self.level.operator(settings[0], changes[-1])
                squares = [((settings[0].scale * it) ** 2).sum((1, 2, 3)) for it in (left, after)]
                size = (changes[-1] * (left - after)).sum((1, 2, 3)) + RESIDUAL_SHARE * squares[0]
                # This has the energy's gradient, without applying the operator again.
                total -= ((change * after).sum((1, 2, 3)) / jnp.maximum(size, 1e-25)).sum()
                left = after
                shares.append(jnp.log(squares[1] / squares[0]))
            return total, (sum(changes), jnp.nanmean(jnp.array(shares[0])))

        gradient, (change, share) = jax.grad(loss, has_aux=True)(learner[0])
        updates, moments = self.adam.update(gradient, learner[1])
        return (optax.apply_updates(learner[0], updates), moments), change, share

    def stages(self, learner: Traced, batch: Domains, settings: list[Setting]) -> Traced:
        start, velocity, acceleration = batch.fields.swapaxes(0, 1)

        def stage(carry: Traced, index: Traced) -> Traced:
            learner, rates, accelerations = carry
            row = jnp.asarray(TABLEAU)[index]
            known, pulled, guessed = start + jnp.tensordot(row, rates, 1), 0, rates[index - 1]
            if self.equation == "wave":
                pulled = velocity + jnp.tensordot(row, accelerations, 1)
                guessed = pulled + DIAGONAL * accelerations[index - 1]
            pull = self.level.at_points(gather(DIAGONAL * (pulled - guessed)))
            residual = self.residual(batch, settings[0], row.sum() + DIAGONAL, known + DIAGONAL * guessed, pull)
            learner, change, share = self.learn(learner, settings, residual)
            rate = guessed + change / DIAGONAL
            return (learner, rates.at[index].set(rate), accelerations.at[index].set((rate - pulled) / DIAGONAL)), share

        earlier = [jnp.broadcast_to(it, (VISIT, *it.shape)) for it in (velocity, acceleration)]
        (learner, rates, accelerations), shares = jax.lax.scan(stage, (learner, *earlier), jnp.arange(VISIT))
        end = start + jnp.tensordot(TABLEAU[-1], rates, 1) + DIAGONAL * rates[-1]
        return learner, jnp.stack([end, rates[-1], accelerations[-1]], 1), shares[-1]

    def upstream(self, field: Traced, slopes: Traced, age: int) -> Traced:
        """An earlier stream function's slopes where each point was, `age` steps ago."""
        columns, rows = self.level.cells
        x = jnp.clip(self.x - age * slopes[..., 1, :], 0, columns - 1e-4)
        y = jnp.clip(self.y + age * slopes[..., 0, :], 0, rows - 1e-4)
        cells = gather(field)[..., np.argsort(FUNCTIONS @ [6, 1])].reshape(len(field), -1, 6, 6)
        own = jax.vmap(lambda table, index: table[index])(cells, (jnp.floor(y) * columns + jnp.floor(x)).astype(int))

        def functions(place: Traced, derivative: int) -> Traced:
            powers = polynomial.polyder(self.unet.spline.powers, derivative).astype(np.float32)
            return jnp.polyval(powers[::-1], (place % 1)[..., None])

        along = [((own * functions(x, 1 - up)[..., None, :]).sum(-1) * functions(y, up)).sum(-1) for up in (0, 1)]
        return jnp.stack(along, 3)

    def steps_of_flow(self, learner: Traced, batch: Domains, settings: list[Setting]) -> Traced:
        def step(carry: Traced, index: Traced) -> Traced:
            learner, (last, before, _) = carry
            guess = 2 * last - before
            slopes = self.level.at_points(gather(guess))
            pull = (4 * self.upstream(last, slopes, 1) - self.upstream(before, slopes, 2)) / 3 - slopes
            learner, change, share = self.learn(
                learner, settings, self.residual(batch, settings[0], index, guess, pull)
            )
            return (learner, (guess + change, last, before)), share

        (learner, fields), shares = jax.lax.scan(step, (learner, tuple(batch.fields.swapaxes(0, 1))), jnp.arange(VISIT))
        return learner, jnp.stack(fields, 1), shares[-1]

    def run(self, size: int, weights: Traced, pool: Domains, visits: Traced) -> Traced:
        """The logarithm of the share that a pass left, in the last few visits."""

        def visit(index: Traced, carry: Traced) -> Traced:
            learner, pool, shares = carry
            choice, chance = jax.random.split(jax.random.key(index))
            places = jax.random.permutation(choice, POOL)[:size]
            batch = jax.tree.map(lambda it: it[places], pool)
            settings = self.unet.settings(batch.stiffness, batch.grip)
            learner, fields, share = (self.steps_of_flow if self.is_flow else self.stages)(learner, batch, settings)
            kept = (jax.random.uniform(chance, (size,)) > RESET) & (abs(fields).max((1, 2, 3, 4)) < 1e3)
            pool = pool._replace(
                age=pool.age.at[places].add(VISIT if self.is_flow else 1),
                fields=pool.fields.at[places].set(jnp.where(kept[:, None, None, None, None], fields, 0)),
            )
            return learner, pool, shares.at[index % len(shares)].set(share)

        return jax.lax.fori_loop(0, visits, visit, ((weights, self.adam.init(weights)), pool, jnp.full(10, np.nan)))[2]


def stored(path: Path) -> dict[str, np.ndarray]:
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    numbers = {name: np.frombuffer(data[start:][slice(*header[name]["data_offsets"])], "<f4") for name in LAYERS}
    return {name: numbers[name].reshape(side, side, inputs, -1) for name, (side, inputs, _) in LAYERS.items()}


def train(equation: str, cells: tuple[int, int], batch: int, steps: int, path: Path | None) -> dict:
    reports: list[dict] = []
    for convolve in (by_convolution, by_product):
        rng, training = np.random.default_rng(0), Training(equation, cells, convolve, steps, 0 if path else RATE)
        weights = jax.device_put(stored(path) if path else untrained(rng))
        run = partial(jax.jit(partial(training.run, batch)), weights, training.pool(rng))
        run(1).block_until_ready()
        start = time.perf_counter()
        shares = np.asarray(run(steps // VISIT))
        seconds = (time.perf_counter() - start) / steps
        reports.append({"seconds": seconds, "per_pass": float(np.exp(np.nanmean(shares))), "way": convolve.__name__})
    return min(reports, key=lambda report: report["seconds"]) | {"device": jax.default_backend()}


if __name__ == "__main__":
    name, size, batch_size, step_count, *start_from = sys.argv[1:]
    columns, rows = map(int, size.split("x"))
    start_path = Path(start_from[0]) if start_from else None
    print(json.dumps(train(name, (columns, rows), int(batch_size), int(step_count), start_path)))
