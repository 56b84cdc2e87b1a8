"""Scenes of any size, which the solver and the networks both take."""

from .machine import Machine

MATERIALS = {
    "wave": "material.speed = 1\ninitial.u = 'exp(-60*((x-0.25)^2 + (y-0.7)^2))'",
    "heat": "material.diffusivity = 1\ninitial.u = 'exp(-60*((x-0.25)^2 + (y-0.7)^2))'",
    "flow": "material.viscosity = 0.004\nboundary = { left.velocity = ['4*y*(1-y)', 0], right = 'open' }",
}
OBSTACLES = """
[[obstacle]]
circle = { center = [0.4, 0.35], radius = 0.13 }
[[obstacle]]
polygon = [[0.6, 0.55], [0.85, 0.6], [0.7, 0.85]]
"""


def scene(machine: Machine, equation: str, side: int, steps: int, frames: int) -> str:
    """Writes a unit square of `side` x `side` cells with about this many steps, and gives its name."""
    step, name = {"wave": 0.5 / side, "heat": 0.5 / side**2, "flow": 0.1 / side}[equation], f"{equation}_{side}.toml"
    keys = f"equation = '{equation}'\nsize = [1, 1]\ncells = [{side}, {side}]\noutput.frames = {frames}\n"
    times = f"end_time = {step * steps}\ntime_step = {step}\n"
    (machine.folder / name).write_text(keys + times + MATERIALS[equation] + OBSTACLES)
    return name
