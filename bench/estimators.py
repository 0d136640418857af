#!/usr/bin/env python3
"""Compares sampling options by their error in equal time, as a multiple of the first one's.

The error is the relative MSE of 16 samples at 640x360, over four seeds, with and without the worst
pixels. The time is that of the standard frame. Below 1 is better.
"""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Json
from pictures import frame_options, measure_noise, print_figures, render_wavetrace, run

SEEDS = 4
ERRORS = ("relative_mse", "trimmed_mse")


def noise(program: str, scene: Path, variant: str) -> dict[str, float]:
    options = [*frame_options((640, 360), 4), "--spp", "16"]
    options += [f"--{option}" for option in variant.split(",")]
    pictures = [
        render_wavetrace(program, scene, [*options, "--seed", str(seed)]) for seed in range(SEEDS)
    ]
    return measure_noise(np.stack(pictures))


def frame_times(program: str, scene: Path, variants: list[str], report: Path) -> list[float]:
    fixed = ["--traversal", "compute", "--schedule", "auto", "--warm-up", "0.1"]
    run(
        [program, "bench", str(scene), *fixed, "--sweep", ";".join(variants), "--json", str(report)]
    )
    return [
        float(row["render_ms"])
        for row in json.loads(report.read_text())["results"][-len(variants) :]
    ]


def compare(program: str, scenes: list[Path], variants: list[str], folder: Path) -> Json:
    with ThreadPoolExecutor(8) as pool:
        work = {(s, v): pool.submit(noise, program, s, v) for s in scenes for v in variants}
    figures: Json = {}
    for scene in scenes:
        times = frame_times(program, scene, variants, folder / "times.json")
        errors = [work[scene, variant].result() for variant in variants]
        figures[scene.stem] = {
            variant: {"ms": round(ms, 2)}
            | {name: round(error[name] * ms / (errors[0][name] * times[0]), 2) for name in ERRORS}
            for variant, ms, error in zip(variants, times, errors, strict=True)
        }
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--wavetrace", default="build/bin/wavetrace")
    parser.add_argument(
        "--sweep",
        default="light-candidates=1;light-candidates=2;light-candidates=4",
        help="as `wavetrace bench` takes it",
    )
    args = parser.parse_args()
    variants = args.sweep.split(";")
    return print_figures(
        lambda folder: compare(args.wavetrace, args.scenes, variants, folder), None
    )


if __name__ == "__main__":
    sys.exit(main())
