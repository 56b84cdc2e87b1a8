"""Every command, small and large, as a process and through the library; and the kernels."""

import numpy as np
import samples
from tasks import write_csv

from .machine import Machine
from .report import Report, Table
from .scenes import scene

SEED = 7


def write_inputs(machine: Machine) -> None:
    rng = np.random.default_rng(SEED)
    for name, rows, dims in [("2k", 2000, 2), ("1m", 1_000_000, 2), ("3d", 100_000, 3)]:
        write_csv(machine.folder / f"ridges_{name}.csv", *samples.hills(rows, SEED, dims)[:2])
    for name, rows in [("2k", 2000), ("200k", 200_000)]:
        points = rng.uniform(0, 1, (rows, 2))
        values = np.sin(points @ [21, 8]) + np.cos(points @ [-8, 21]) + 0.05 * rng.standard_normal(rows)
        write_csv(machine.folder / f"swell_{name}.csv", points, values)


def jobs(machine: Machine) -> list[list[str]]:
    """In groups, of which the first is small and compiles the kernels of the others."""
    fits = [
        f"fit {name}.csv -o {name}.model" for name in ("ridges_2k", "ridges_1m", "ridges_3d", "swell_2k", "swell_200k")
    ]
    simulations = [
        [f"simulate {scene(machine, equation, side, 40, 20)} -o run --no-check" for side in (16, 100)]
        for equation in ("wave", "heat", "flow")
    ]
    networks = [f"simulate {scene(machine, 'flow', side, 40, 20)} -o run --solver network" for side in (20, 64)]
    return [
        fits[:3],
        fits[3:],
        [
            "eval ridges_2k.model --grid 100x100 -o field.csv",
            "eval ridges_1m.model --at ridges_1m.csv -o field.csv",
            "eval ridges_1m.model --grid 2000x2000 -o field.tif",
        ],
        [
            f"eval ridges_{name}.model --grid {grid} --derivative x --std -o field.npy"
            for name, grid in [("2k", "100x100"), ("1m", "1000x1000")]
        ],
        [f"invert swell_{name}.model --equation helmholtz -o k.model" for name in ("2k", "200k")],
        [
            "render ridges_2k.model -o map.png",
            "render ridges_1m.model --std -o map.png",
            "render ridges_3d.model --frames 12 -o film.gif",
        ],
        *simulations,
        networks,
        [
            f"train heat -o net.safetensors --trials 0 {size}"
            for size in ("--steps 50", "--steps 20 --cells 32x32 --batch 16")
        ],
    ]


def commands(machine: Machine, report: Report) -> None:
    caption = (
        "Seconds and megabytes of a whole process, and then seconds through the library, on a device that has its "
        "kernels. `render` and `train` write as they compute."
    )
    table = Table("Commands", caption, ["Command", "Process", "MB", "Library", "Reading", "Computing", "Writing"])
    report.tables.append(table)
    write_inputs(machine)
    for lines in jobs(machine):
        for line, row in zip(lines, machine.run("bench library", lines[0], *lines).result["rows"][1:]):
            process, keys = machine.run(line), ("seconds", "reading", "computing", "writing")
            table.rows.append([f"`{line}`", process.seconds, process.megabytes, *(round(row[key], 3) for key in keys)])


def kernels(machine: Machine, report: Report) -> None:
    rows = machine.run("bench kernels").result["rows"]
    caption = (
        f"The adapter's measured peaks are {rows[0]['peak_per_second'] / 1e9:.0f} GFLOP and "
        f"{rows[0]['peak_bytes_per_second'] / 1e9:.1f} GB a second. A share is of the peak that the kernel is nearer to."
    )
    cells = [
        [
            row["kernel"],
            row["per_second"] / 1e9,
            row["bytes_per_second"] / 1e9,
            f"{row['share_of_peak']:.0%} of {row['bound']}",
        ]
        for row in rows
    ]
    report.tables.append(Table("Kernels", caption, ["Kernel", "GFLOP/s", "GB/s", "Share of peak"], cells))
