"""Running vekua and its peers, one process at a time."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import median

PEERS = Path(__file__).parent.parent / "peers"
# What each peer imports.
PACKAGES = {
    "cascade": ["jax", "optax"],
    "gp": ["sklearn"],
    "tps": ["scipy"],
    "multipole": ["ferreus_rbf"],
    "NGSolve": ["ngsolve"],
    "JAX": ["jax", "optax"],
}
# `simulate` ends with this when it has finished above its tolerance.
INACCURATE = 3


class Skipped(Exception):
    """A part cannot be measured here."""


@dataclass
class Process:
    seconds: float
    megabytes: float
    result: dict


def lacking(packages: list[str]) -> str:
    missing = [name for name in packages if find_spec(name) is None]
    return f"{' and '.join(missing)} not installed" if missing else ""


class Machine:
    """Commands run in `folder`, and name their files from there."""

    def __init__(self, binary: Path, adapter: str | None, folder: Path) -> None:
        self.command, self.folder = [str(binary), "--json", *(["--adapter", adapter] if adapter else [])], folder
        self.skipped: dict[str, str] = {}
        devices = self.run("devices").result
        chosen = devices["adapters"][devices["chosen"]]
        self.is_software = chosen["kind"] == "software"
        self.opening = median(self.library("completions bash").result["device"] for _ in range(3))
        self.description = (
            f"{chosen['name']}, {chosen['driver']}, with {os.cpu_count()} processor cores. Creating the device takes "
            f"{self.opening:.2f} s, which the targets' times {'include' if self.is_software else 'leave out'}."
        )

    def skip(self, name: str, reason: str) -> None:
        if name not in self.skipped:
            print(f"skipping {name}: {reason}", file=sys.stderr)
        self.skipped[name] = reason

    def run(self, line: str, *more: str) -> Process:
        """A whole process of vekua."""
        command = [sys.executable, "-S", str(Path(__file__).with_name("timed.py")), *self.command, *line.split(), *more]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode not in (0, INACCURATE):
            raise SystemExit(f"vekua {line} {' '.join(more)} failed:\n{done.stderr}")
        result, usage = done.stdout.splitlines()
        seconds, megabytes = map(float, usage.split())
        return Process(seconds, megabytes, json.loads(result))

    def seconds(self, line: str) -> float:
        """A process's time, as the targets count it: on a GPU, from when its device is open."""
        return self.run(line).seconds if self.is_software else self.library(line).result["seconds"]

    def library(self, *lines: str) -> Process:
        """One process that runs them all. Its result is where the last one's time went."""
        process = self.run("bench library", *lines)
        return Process(process.seconds, process.megabytes, process.result["rows"][-1])

    def peer(self, name: str, script: str, *arguments: object) -> list[dict]:
        """What a peer prints, or nothing if it cannot run."""
        if reason := lacking(PACKAGES[name]):
            self.skip(name, reason)
            return []
        command = [sys.executable, str(PEERS / script), *map(str, arguments)]
        environment = os.environ | ({"JAX_PLATFORMS": "cpu"} if self.is_software else {})
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            self.skip(f"{name} on {' '.join(command[2:4])}", "it failed: " + "".join(done.stderr.splitlines()[-1:]))
            return []
        reports = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        if not self.is_software and any(report.get("device") == "cpu" for report in reports):
            self.skip(name, "JAX does not see the GPU")
            return []
        return reports
