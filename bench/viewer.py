#!/usr/bin/env python3
"""Spins scenes in the real viewer, and reports how its governor holds the rate and its CPU time.

With no display, set SDL_VIDEO_DRIVER=offscreen. Further arguments go to `wavetrace view`.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

TOLERANCE = 0.1
WINDOW = 20


def frames_to_settle(times: list[float], target: float) -> int:
    """The frame from which every WINDOW frames have a median within the tolerance."""
    settled = 0
    for i in range(len(times) - WINDOW + 1):
        if abs(statistics.median(times[i : i + WINDOW]) / target - 1) > TOLERANCE:
            settled = i + 1
    return settled


def describe(path: Path, fps: float) -> str:
    stats = json.loads(path.read_text())
    frames = [frame for frame in stats["frames"] if frame["moving"]]
    times = [frame["frame_ms"] for frame in frames]
    settled = frames_to_settle(times, 1000 / fps)
    last = frames[-1]
    parts = [
        statistics.median(stats["interface_cpu_ms"]),
        statistics.median(stats["drawing_cpu_ms"]),
        statistics.median(frame["cpu_ms"] for frame in frames),
    ]
    cells = [
        f"{fps:g}",
        str(settled) if settled <= len(times) - WINDOW else "never",
        f"{1000 / statistics.median(times[len(times) // 2 :]):.1f}",
        f"{last['scale']:.2f}, {last['bounces']}, {last['samples']}",
        " + ".join(f"{part:.2f}" for part in parts) + f" = {sum(parts):.2f}",
    ]
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("scenes", nargs="+", type=Path, metavar="SCENE")
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--target-fps", type=float, default=60)
    parser.add_argument("--frames", default="120")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for each run's statistics")
    options, further = parser.parse_known_args()
    print("| Scene | Target, fps | Frames to settle | Held, fps | Scale, bounces, spp |", end="")
    print(" CPU ms: interface + drawing + engine |\n|---|---|---|---|---|---|")
    for scene in options.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            name = f"{scene.stem}-{options.size}-{options.target_fps:g}.json"
            stats = (options.keep or Path(scratch)) / name
            command = [options.wavetrace, "view", str(scene), "--size", options.size, "--quiet"]
            command += ["--spin", "2", "--quit-after", options.frames, "--stats", str(stats)]
            subprocess.run(
                [*command, "--target-fps", str(options.target_fps), *further], check=True
            )
            print(f"| {scene.stem} | {describe(stats, options.target_fps)} |", flush=True)


if __name__ == "__main__":
    main()
