#!/usr/bin/env python3
"""Times whole `wavetrace render` processes, with a cold pipeline cache and then a warm one."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def time_process(command: list[str], cache: Path) -> float:
    """Seconds by the clock. `cache` holds wavetrace's cache and the driver's."""
    places = {"XDG_CACHE_HOME": str(cache), "__GL_SHADER_DISK_CACHE_PATH": str(cache)}
    start = time.perf_counter()
    subprocess.run(command, check=True, env=os.environ | places)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path, metavar="SCENE")
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--spp", default="16")
    parser.add_argument("--runs", type=int, default=3, help="warm runs, of which the median counts")
    options = parser.parse_args()
    print("| Scene | Cold, s | Warm, s |\n|---|---|---|")
    for scene in options.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            command = [options.wavetrace, "render", str(scene), "-o", str(folder / "a.png")]
            command += ["--size", options.size, "--spp", options.spp, "--quiet"]
            cold, *warm = (time_process(command, folder) for _ in range(options.runs + 1))
        print(f"| {scene.stem} | {cold:.2f} | {statistics.median(warm):.2f} |", flush=True)


if __name__ == "__main__":
    main()
