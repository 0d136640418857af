#!/usr/bin/env python3
"""Measures how much sooner adaptive sampling reaches a given error than even sampling does.

Each scene is rendered three times with independent seeds: evenly with few and with many samples,
and adaptively to an error between theirs. The mean of (a - b)(a - c) is the squared error of a,
its bias included, so no reference is needed. The even render's time to the adaptive one's error is
interpolated on logarithmic axes. Times are the wall clock's, from the first sample to the last.

`sooner` is by the relative squared error without the worst 0.1 % of the pixels, `sooner_all` with
them, `sooner_shown` by the squared error of the clipped, gamma-encoded picture, and `sooner_worst`
by the relative squared error that 95 % of the 16x8 blocks stay under.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Array
from pictures import DARK, TRIMMED, read_pfm

BLOCK_WIDTH, BLOCK_HEIGHT = 16, 8


@dataclass
class Render:
    picture: Array
    seconds: float
    samples: float  # a pixel, on average


def render(command: list[str], samples: int, seed: int, threshold: float = 0) -> Render:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "picture.pfm")
        options = ["--spp", str(samples), "--seed", str(seed), "--noise-threshold", str(threshold)]
        done = subprocess.run(
            [*command, "-o", str(output), *options], capture_output=True, text=True, check=False
        )
        seconds = re.search(r"([\d.]+) s of it sampling", done.stderr)
        if done.returncode or not seconds:
            raise RuntimeError(f"{' '.join(command)}: status {done.returncode}: {done.stderr}")
        mean = re.search(r"at ([\d.]+) samples a pixel", done.stderr)
        return Render(read_pfm(output), float(seconds[1]), float(mean[1]) if mean else samples)


def block_means(errors: Array) -> Array:
    down, across = errors.shape[0] // BLOCK_HEIGHT, errors.shape[1] // BLOCK_WIDTH
    whole = errors[: down * BLOCK_HEIGHT, : across * BLOCK_WIDTH]
    blocks: Array = whole.reshape(down, BLOCK_HEIGHT, across, BLOCK_WIDTH).mean(axis=(1, 3))
    return blocks


def choose_threshold(few: Array, many: Array) -> float:
    """One that asks for about half the squared error of `few`."""
    errors = np.minimum((few - many) ** 2 / (np.minimum(few, many) ** 2 + DARK), 16).mean(axis=2)
    blocks = block_means(errors)
    return min(float(0.7 * blocks.sum() / max(np.sqrt(blocks).sum(), 1e-30)), 1.0)


def squared_errors(pictures: list[Array], weights: Array | float) -> list[Array]:
    """Of each pixel in each picture; right only on average."""
    a, b, c = pictures
    triples = ((a, b, c), (b, c, a), (c, a, b))
    return [((x - y) * (x - z) * weights).mean(axis=2) for x, y, z in triples]


def means(errors: list[Array], trimmed: float = 0) -> list[float]:
    """Leaves out a share of the pixels at both ends, where a few fireflies would rule."""
    ranges = [np.quantile(e, [trimmed, 1 - trimmed]) for e in errors]
    kept = [e[(e >= low) & (e <= high)] for e, (low, high) in zip(errors, ranges, strict=True)]
    return [float(e.mean(dtype=np.float64)) for e in kept]


def speed_up(errors: list[float], costs: list[float]) -> float:
    """Both lists hold the figures of the few, the many and the adaptive samples."""
    error, cost = np.log(errors), np.log(costs)
    share = (error[2] - error[0]) / (error[1] - error[0])
    return float(np.exp(cost[0] + share * (cost[1] - cost[0]) - cost[2]))


def compare(command: list[str], samples: int) -> dict[str, float]:
    few, many = render(command, samples, 1), render(command, 4 * samples, 2)
    threshold = choose_threshold(few.picture, many.picture)
    renders = [few, many, render(command, 64 * samples, 3, threshold)]
    pictures = [r.picture for r in renders]
    a, b, c = pictures
    median = np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))
    relative = squared_errors(pictures, 1 / (median**2 + DARK))
    shown = squared_errors([np.clip(p, 0, 1) ** (1 / 2.2) for p in pictures], 1.0)
    trimmed = means(relative, TRIMMED)
    worst = [float(np.quantile(block_means(e), 0.95)) for e in relative]
    seconds = [r.seconds for r in renders]
    return {
        "threshold": threshold,
        "rel_error": trimmed[2] ** 0.5,
        "mean_spp": renders[2].samples,
        "seconds": seconds[2],
        "sooner": speed_up(trimmed, seconds),
        "sooner_all": speed_up(means(relative), seconds),
        "sooner_shown": speed_up(means(shown), seconds),
        "sooner_worst": speed_up(worst, seconds),
        "fewer_samples": speed_up(trimmed, [r.samples for r in renders]),
        "mean_ratio": float(c.mean(dtype=np.float64) / b.mean(dtype=np.float64)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--wavetrace", default="build/bin/wavetrace")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--spp", type=int, default=64, help="of the shorter even render")
    parser.add_argument("--json", type=Path, help="also write the results here")
    args = parser.parse_args()
    results: dict[str, dict[str, float]] = {}
    for scene in args.scenes:
        row = compare([args.wavetrace, "render", str(scene), "--size", args.size], args.spp)
        if not results:
            print(f"{'scene':20}", *(f"{name:>13}" for name in row))
        print(f"{scene.stem:20}", *(f"{value:13.4g}" for value in row.values()), flush=True)
        results[scene.stem] = row
    if args.json:
        args.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
