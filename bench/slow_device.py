#!/usr/bin/env python3
"""Times whole `wavetrace render` processes on one GPU, and on that GPU with a far slower device."""

import argparse
import statistics
import tempfile
from pathlib import Path

from startup import time_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path, metavar="SCENE")
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--devices", default="0,cpu", help="the first is also timed alone")
    parser.add_argument("--size", default="3840x2160")
    parser.add_argument("--spp", default="64")
    parser.add_argument("--bounces", default="4")
    parser.add_argument("--runs", type=int, default=3, help="of which the median counts")
    parser.add_argument("--cache", type=Path, help="a warm cache; else a first run fills a new one")
    options = parser.parse_args()
    choices = [["--device", options.devices.split(",")[0]], ["--devices", options.devices]]
    print("| Scene | Alone, s | With the slow device, s |\n|---|---|---|")
    for scene in options.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            cache = options.cache or Path(scratch)
            command = [options.wavetrace, "render", str(scene), "-o", f"{scratch}/a.png", "--quiet"]
            command += ["--size", options.size, "--spp", options.spp, "--bounces", options.bounces]
            runs = [
                [time_process(command + choice, cache) for choice in choices]
                for _ in range(options.runs + (options.cache is None))
            ]
        alone, together = (
            statistics.median(run[side] for run in runs[-options.runs :]) for side in range(2)
        )
        print(f"| {scene.stem} | {alone:.3f} | {together:.3f} |", flush=True)


if __name__ == "__main__":
    main()
