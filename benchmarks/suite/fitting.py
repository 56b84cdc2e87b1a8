"""`fit` beside its peers, on the same files."""

import subprocess
import sys
from statistics import geometric_mean, median

import numpy as np
import samples
from tasks import TASKS, draw, write_csv

from .machine import PEERS, Machine, Skipped, lacking
from .report import Entry, Report

# The recipe's error depends on the draw by a factor of several, in any implementation.
DRAWS = 3
SQUARED = "mean squared error"
MEASURED = ["terrain", "terrain_noisy", "terrain_sparse", "scan"]
ROUGH = ["coast", "depth", "photo", "cell", "contours", "tracks", "rain", "ore", "stations"]
WAVES = ["vibrato", "swell", "drum", "two_sources", "refracted", "ripples", "bent_front", "sound"]


def write(machine: Machine, name: str, split: samples.Split) -> str:
    write_csv(machine.folder / f"{name}_train.csv", *split[:2])
    write_csv(machine.folder / f"{name}_test.csv", *split[2:])
    return name


def ours(machine: Machine, race: str, names: list[str], method: str, then: str = "") -> Entry:
    """Medians over the sets, once a first run has put the kernels in the driver's cache."""
    times, errors = [], []
    for name in names[:1] + names:
        lines = [f"fit {name}_train.csv -o fit.model --method {method}", then]
        times.append(sum(machine.seconds(line) for line in lines if line))
        machine.run(f"eval fit.model --at {name}_test.csv -o found.npy")
        exact = np.loadtxt(machine.folder / f"{name}_test.csv", delimiter=",", skiprows=1)[:, -1]
        errors.append(float(((np.load(machine.folder / "found.npy") - exact) ** 2).mean()))
    return Entry(race, f"vekua {method}", median(times[1:]), median(errors[1:]), SQUARED)


def theirs(machine: Machine, report: Report, race: str, peer: str, *arguments: str) -> Entry | None:
    runs = machine.peer(peer, "fit_peers.py", peer, *arguments)
    figures = ([run[key] for run in runs] for key in ("seconds", "mse"))
    return report.enter(Entry(race, peer, median(next(figures)), median(next(figures)), SQUARED)) if runs else None


def tasks(machine: Machine, report: Report) -> None:
    targets = {"paper": 3 if machine.is_software else 5, "auto": 10}
    speeds: dict[str, list[float]] = {method: [] for method in targets}
    errors: dict[str, list[float]] = {method: [] for method in targets}
    for task in TASKS:
        names, race = [write(machine, f"{task}{seed}", draw(task, seed)) for seed in range(DRAWS)], f"Task {task}"
        entries = {method: report.enter(ours(machine, race, names, method)) for method in targets}
        if peer := theirs(machine, report, race, "cascade", *names):
            for method, entry in entries.items():
                speeds[method].append(peer.seconds / entry.seconds)
                errors[method].append(entry.error / peer.error)
    for method, target in targets.items():
        work, wanted = f"`fit --method {method}`, A to E", f"{target}x `cascade`"
        if len(speeds[method]) < len(TASKS):
            report.pass_over(work, wanted)
            continue
        speed, error = geometric_mean(speeds[method]), geometric_mean(errors[method])
        each = ", ".join(f"{it:.1f}" for it in speeds[method])
        measured = f"{speed:.1f}x in geometric mean ({each}), at {error:.2f} of its error"
        report.judge(work, wanted, measured, speed >= target and error <= 1)


def hills(machine: Machine, report: Report) -> None:
    name, work = write(machine, "hills_1m", samples.hills(1_000_000)), "`hills_1m` to 1000 x 1000"
    entry = report.enter(ours(machine, name, [name], "auto", "eval fit.model --grid 1000x1000 -o grid.npy"))
    peer = theirs(machine, report, name, "multipole", "--grid", "1000", name)
    accuracy = f", at {entry.error / peer.error:.2f} of `multipole`'s error" if peer else ""
    is_accurate = peer is None or entry.error <= peer.error
    if not machine.is_software:
        report.judge(work, "under 1 s", f"{entry.seconds:.2f} s{accuracy}", entry.seconds < 1 and is_accurate)
    elif peer:
        speed = peer.seconds / entry.seconds
        report.judge(work, "3x `multipole`", f"{speed:.1f}x{accuracy}", speed >= 3 and is_accurate)
    else:
        report.pass_over(work, "3x `multipole`")


def sets(machine: Machine, report: Report) -> None:
    """Measured, rough and wave-like fields. No target rests on them."""
    if reason := lacking(["matplotlib", "scipy", "skimage"]):
        raise Skipped(reason)
    for script in ("samples.py", "further.py"):
        subprocess.run([sys.executable, PEERS / script, machine.folder], check=True)
    for name in MEASURED + ROUGH + WAVES:
        report.enter(ours(machine, name, [name], "auto"))
        for peer in ("gp", "tps", "multipole"):
            theirs(machine, report, name, peer, name)
