"""Runs the DFG cylinder at Re 100 in vekua and in NGSolve, one after the other, and prints a table.

    python benchmarks/compare_flow.py [--vekua BINARY] [--output DIR]

Our time is that of the whole process, with its pictures and fields. The peer's leaves out its imports.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))
import flow_peer

SCENE = Path(__file__).parent.parent / "assets/scenes/cylinder.toml"
PUBLISHED = {"drag": 3.2274, "lift": 0.9866, "strouhal": 0.3018}
# For each of our runs: the keys put before the scene, and the flags.
RUNS = {
    "86 x 16 cells, --no-check": ("cells = [86, 16]", ["--no-check"]),
    "86 x 16 cells": ("cells = [86, 16]", []),
    "default": ("", []),
}


def ours(vekua: str, folder: Path, keys: str, flags: list[str]) -> dict:
    scene = folder / "cylinder.toml"
    scene.write_text(f"{keys}\n{SCENE.read_text()}")
    start = time.perf_counter()
    subprocess.run([vekua, "simulate", str(scene), "-o", str(folder), *flags], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    t, fx, fy = np.loadtxt(folder / "forces.csv", delimiter=",", skiprows=1).T
    return flow_peer.shedding(t, 2 * fx / flow_peer.DIAMETER, 2 * fy / flow_peer.DIAMETER) | {"seconds": seconds}


def row(program: str, figures: dict) -> None:
    errors = " | ".join(f"{figures[name] / value - 1:+.2%}" for name, value in PUBLISHED.items())
    print(f"| {program} | {errors} | {figures['seconds']:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--vekua", default="target/release/vekua")
    parser.add_argument("--output", type=Path, default=Path("out/cylinder"))
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    print("| program | peak drag | peak lift | Strouhal number | seconds |\n|---|---|---|---|---|")
    row("NGSolve", flow_peer.cylinder())
    for name, (keys, flags) in RUNS.items():
        row(f"vekua, {name}", ours(arguments.vekua, arguments.output, keys, flags))


if __name__ == "__main__":
    main()
