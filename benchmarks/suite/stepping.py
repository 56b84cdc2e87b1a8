"""`simulate` beside NGSolve, and `train` beside JAX."""

import flow_peer
import numpy as np

from .machine import Machine
from .report import Entry, Report, Table

PUBLISHED = {"drag": 3.2274, "lift": 0.9866, "strouhal": 0.3018}
WORST = "worst of drag, lift, Strouhal"
# For each network: its cells, batch and steps, and the turns that the two programs take, of which each
# one's best counts. First as the defaults have them, and then much larger.
TRAININGS = {
    "wave": [("12x9", 4, 500, 3), ("32x32", 16, 20, 1)],
    "heat": [("12x9", 4, 500, 3), ("32x32", 16, 20, 1)],
    "flow": [("23x12", 4, 300, 1), ("48x24", 16, 15, 1)],
}


def cylinder(machine: Machine, report: Report) -> None:
    def enter(program: str, seconds: float, figures: dict) -> Entry:
        error = max(abs(figures[name] / value - 1) for name, value in PUBLISHED.items())
        return report.enter(Entry("DFG Re 100", program, seconds, float(error), WORST))

    def ours(flags: str) -> Entry:
        seconds = machine.seconds(f"simulate dfg/given.toml -o dfg {flags}")
        t, fx, fy = np.loadtxt(machine.folder / "dfg/forces.csv", delimiter=",", skiprows=1).T
        return enter(
            f"vekua {flags}".strip(), seconds, flow_peer.shedding(t, *(2 * it / flow_peer.DIAMETER for it in (fx, fy)))
        )

    machine.run("example cylinder -o dfg")
    text = "cells = [86, 16]\n" + (machine.folder / "dfg/cylinder.toml").read_text()
    (machine.folder / "dfg/given.toml").write_text(text)
    (machine.folder / "dfg/brief.toml").write_text(text.replace("end_time = 8.0", "end_time = 0.1"))
    machine.run("simulate dfg/brief.toml -o dfg")
    # The peer runs once, with no estimate of its error, and so does the run that is judged.
    once, checked = ours("--no-check"), ours("")
    peers = [enter("NGSolve", run["seconds"], run) for run in machine.peer("NGSolve", "flow_peer.py")]
    work, is_accurate = "DFG Re 100 on 86 x 16 cells, within 1.5%", once.error <= 0.015
    if not machine.is_software:
        report.judge(
            work, "under 2 s", f"{once.seconds:.2f} s, within {once.error:.2%}", once.seconds < 2 and is_accurate
        )
    elif peers:
        speed, with_check = (peers[0].seconds / it.seconds for it in (once, checked))
        measured = f"{speed:.2f}x, within {once.error:.2%}; {with_check:.2f}x with its error estimate"
        report.judge(work, "1x NGSolve", measured, speed >= 1 and is_accurate)
    else:
        report.pass_over(work, "1x NGSolve")


def training(machine: Machine, report: Report) -> None:
    """Both programs take the same steps, so there is no error to compare."""
    target, wanted = (1 / 3, "a third of JAX") if machine.is_software else (2, "2x JAX")
    caption = "Milliseconds for one of Adam's steps, with the stage that it learns from."
    table = Table("Training", caption, ["Network", "Batch", "vekua", "JAX"])
    report.tables.append(table)
    for equation, settings in TRAININGS.items():
        for cells, batch, fewest_steps, turns_each in settings:
            # A GPU would take so few in a tenth of a second.
            steps = fewest_steps * (1 if machine.is_software else 10)
            size, work = f"{batch} of {cells}", f"A training step of {equation}, {batch} of {cells}"
            line = f"train {equation} -o net.safetensors --cells {cells} --batch {batch} --trials 0 --steps"
            turns = [
                (
                    machine.library(f"{line} 5", f"{line} {steps}").result["result"]["seconds"] / steps,
                    machine.peer("JAX", "train_peer.py", equation, cells, batch, steps),
                )
                for _ in range(turns_each)
            ]
            ours = min(turn[0] for turn in turns)
            runs = sorted((run for turn in turns for run in turn[1]), key=lambda run: run["seconds"])
            table.rows.append([equation, size, 1e3 * ours, 1e3 * runs[0]["seconds"] if runs else None])
            if runs:
                report.judge(work, wanted, f"{runs[0]['seconds'] / ours:.2f}x", runs[0]["seconds"] >= target * ours)
            else:
                report.pass_over(work, wanted)
