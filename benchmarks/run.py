#!/usr/bin/env python3
"""Runs vekua beside its peers on this machine's best adapter, and writes tables and a plot.

    benchmarks/run.py                                 builds vekua, and installs the peers
    benchmarks/run.py --vekua BINARY --offline        uses what is there, and names what is not

It exits with 1 if a target that could be measured is missed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PARTS = ["fit", "hills", "flow", "train", "commands", "scale", "kernels", "sets"]


def built() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    binary = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/vekua"
    if sys.platform == "linux":
        subprocess.run(["sh", ROOT / "scripts/ensure-adapter", binary], check=True)
    return binary


def python_with_peers() -> Path:
    """A package that will not install only costs its own peer."""
    folder = ROOT / ".venv"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    packages = (ROOT / "benchmarks/requirements.txt").read_text().split()
    for package in packages + ["jax[cuda12]"] * bool(shutil.which("nvidia-smi")):
        print(f"installing {package}", file=sys.stderr)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--retries", "1", package], check=False)
    return python


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--vekua", metavar="BINARY", help="a prebuilt command")
    parser.add_argument("--offline", action="store_true", help="install nothing, and use this Python's packages")
    parser.add_argument("--adapter", metavar="NAME", help="as `vekua devices` lists them")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS[:-1], help="default: all but sets")
    parser.add_argument("-o", "--output", type=Path, default=Path("out/benchmark"), metavar="DIR")
    arguments = parser.parse_args()
    binary = shutil.which(arguments.vekua or built())
    if binary is None:
        parser.error(f"{arguments.vekua} is not a program")
    if not arguments.offline:
        again = [str(python_with_peers()), __file__, *sys.argv[1:], "--offline", "--vekua", binary]
        return subprocess.run(again, check=False).returncode
    sys.path.append(str(ROOT / "benchmarks/peers"))
    try:
        from suite import measure
    except ModuleNotFoundError as missing:
        parser.error(f"the benchmark itself needs the package {missing.name}")
    return measure(Path(binary).resolve(), arguments.adapter, arguments.parts, arguments.output)


if __name__ == "__main__":
    sys.exit(main())
