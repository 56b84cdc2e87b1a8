"""What a tenfold input costs, through the library so that starting up does not flatter it."""

from itertools import pairwise

import numpy as np
import samples

from .machine import Machine
from .report import Report, Table
from .scenes import scene

ROWS = [10**power for power in range(3, 8)]
# Each has ten times the cells of the one before.
SIDES = [16, 51, 160]
STEPS = 30
# Each size, with its seconds and its megabytes.
Series = list[tuple[int, float, float]]


def of_fits(machine: Machine) -> dict[str, Series]:
    series: dict[str, Series] = {"`fit`": [], "`eval`": []}
    for rows in ROWS:
        points, values, _, _ = samples.hills(rows, seed=11)
        np.save(machine.folder / f"{rows}.npy", np.column_stack([points, values]))
        np.save(machine.folder / f"{rows}_at.npy", np.random.default_rng(0).uniform(0, 1, (rows, 2)))
        for runs, line in zip(
            series.values(), ["fit {0}.npy -o {0}.model", "eval {0}.model --at {0}_at.npy -o at.npy"]
        ):
            process = machine.library(line.format(min(rows, ROWS[1])), line.format(rows))
            runs.append((rows, process.result["seconds"], process.megabytes))
    return series


def of_steps(machine: Machine) -> dict[str, Series]:
    series: dict[str, Series] = {}
    for solver in ("galerkin", "network"):
        for equation in ("wave", "heat", "flow"):
            for side in SIDES:
                name = scene(machine, equation, side, STEPS, 1)
                process = machine.run(f"simulate {name} -o run --no-check --solver {solver}")
                run = (side**2, process.result["step_seconds"], process.megabytes)
                series.setdefault(f"A step of {equation}, {solver}", []).append(run)
    return series


def scaling(machine: Machine, report: Report) -> None:
    caption = "Sizes are samples, or cells. `eval` reads the model of as many samples. Memory is the process's."
    table = Table("Size", caption, ["Work", "Size", "Seconds", "MB", "Time grows", "Memory grows"])
    report.tables.append(table)
    for work, limit, series in [("`fit` and `eval`", 12, of_fits(machine)), ("a step", 15, of_steps(machine))]:
        growths = []
        for name, runs in series.items():
            table.rows.append([name, *runs[0], None, None])
            for before, run in pairwise(runs):
                growths.append([run[1] / before[1], run[2] / before[2]])
                table.rows.append([name, *run, *growths[-1]])
        time, memory = np.max(growths, 0)
        measured = f"at most {time:.1f}x the time and {memory:.1f}x the memory"
        report.judge(f"Tenfold input to {work}", f"at most {limit}x", measured, not (time > limit or memory > limit))
