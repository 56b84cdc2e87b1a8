"""The parts of `benchmarks/run.py`."""

import sys
import tempfile
from pathlib import Path

from . import commands, fitting, scaling, stepping
from .machine import Machine, Skipped
from .report import Report

PARTS = {
    "fit": fitting.tasks,
    "hills": fitting.hills,
    "flow": stepping.cylinder,
    "train": stepping.training,
    "commands": commands.commands,
    "scale": scaling.scaling,
    "kernels": commands.kernels,
    "sets": fitting.sets,
}


def measure(binary: Path, adapter: str | None, parts: list[str], output: Path) -> int:
    """Rewrites the report after each part, so that an interrupted run keeps what it has measured."""
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output) as folder:
        machine = Machine(binary, adapter, Path(folder).resolve())
        report = Report(machine.description, machine.is_software, machine.skipped)
        for part in parts:
            print(f"measuring {part}", file=sys.stderr)
            try:
                PARTS[part](machine, report)
            except Skipped as reason:
                machine.skip(part, str(reason))
            report.write(output)
    print(report.markdown())
    return int(any(target.verdict == "MISSED" for target in report.targets))
