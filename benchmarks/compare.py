"""Runs `vekua fit` and its peers on the same files, one after the other, and prints a table.

    python benchmarks/compare.py [--vekua BINARY] [--data DIR] [SET ...]

Our time is that of the whole `fit` process, once its kernels are in the driver's cache; for
`hills_1m` it includes evaluating a 1000 x 1000 grid, as the peer's does. A peer's time leaves out
its imports, its reading and its compilation.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

PEERS = Path(__file__).parent / "peers"
MEASURED = ["terrain", "terrain_noisy", "terrain_sparse", "scan"]
ROUGH = ["coast", "depth", "photo", "cell", "contours", "tracks", "rain", "ore", "stations"]
WAVES = ["vibrato", "swell", "drum", "two_sources", "refracted", "ripples", "bent_front", "sound"]
# For each set: our methods, and the peers.
RUNS = {
    **{task: (["paper", "auto"], ["cascade"]) for task in "ABCDE"},
    **{name: (["auto"], ["gp", "tps", "multipole"]) for name in MEASURED + ROUGH + WAVES},
    "hills_1m": (["auto"], ["multipole"]),
}


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def table(path: Path) -> np.ndarray:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def ours(vekua: str, data: Path, name: str, method: str) -> tuple[float, float]:
    """The test mean squared error, and the seconds of the second of two runs."""
    model, output, test = data / "model.safetensors", data / "output.npy", data / f"{name}_test.csv"
    for _ in range(2):
        start = time.perf_counter()
        run(vekua, "fit", data / f"{name}_train.csv", "-o", model, "--method", method)
        if name == "hills_1m":
            run(vekua, "eval", model, "--grid", "1000x1000", "-o", output)
        seconds = time.perf_counter() - start
    run(vekua, "eval", model, "--at", test, "-o", output)
    return float(((np.load(output) - table(test)[:, -1]) ** 2).mean()), seconds


def theirs(data: Path, name: str, peer: str) -> tuple[float, float]:
    train, test = data / f"{name}_train.csv", data / f"{name}_test.csv"
    if name != "hills_1m":
        try:
            report = json.loads(run(sys.executable, PEERS / "fit_peers.py", peer, train, test))
        except subprocess.CalledProcessError as failure:
            print(f"{peer} failed on {name}: {failure.stderr.splitlines()[-1:]}", file=sys.stderr)
            return np.nan, np.nan
        return report["mse"], report.get("warm_seconds", report["seconds"])

    sys.path.insert(0, str(PEERS))
    import fit_peers

    samples, exact, axis = table(train), table(test), np.linspace(0, 1, 1000)
    points = np.vstack([exact[:, :2], np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)])
    start = time.perf_counter()
    found = fit_peers.PEERS[peer](samples[:, :2], samples[:, 2], points)[: len(exact)]
    return float(((found - exact[:, 2]) ** 2).mean()), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--vekua", default="target/release/vekua")
    parser.add_argument("--data", type=Path, default=Path("out/data"), help="where the sets are written")
    parser.add_argument("sets", nargs="*", default=list(RUNS), help=", ".join(RUNS))
    arguments = parser.parse_args()
    for script in ["tasks.py", "samples.py", "further.py"]:
        run(sys.executable, PEERS / script, arguments.data)

    print(run(arguments.vekua, "devices"))
    print("| set | program | error | seconds |\n|---|---|---|---|")
    for name in arguments.sets:
        methods, peers = RUNS[name]
        results = {f"vekua {method}": ours(arguments.vekua, arguments.data, name, method) for method in methods}
        results |= {peer: theirs(arguments.data, name, peer) for peer in peers}
        for program, (error, seconds) in results.items():
            print(f"| {name} | {program} | {error:.3g} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
