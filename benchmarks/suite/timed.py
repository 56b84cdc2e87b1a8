"""Runs a command, and then prints its seconds and its greatest resident megabytes.

A child's peak memory starts at its parent's, so the parent must be this small process.
"""

import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.run(sys.argv[1:], check=False).returncode
    seconds, megabytes = time.perf_counter() - start, float("nan")
    if sys.platform != "win32":
        import resource

        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(seconds, megabytes)
    sys.exit(status)
