#!/usr/bin/env python3
"""Measures how much sooner adaptive sampling reaches a given error than even sampling does.

Each scene is rendered with several seeds in three ways: evenly with few and with many samples, and
adaptively. With two independent references r and s, the mean of (x - r)(x - s) is the squared error
of x, its bias included and the references' noise not. The even render's time to the adaptive one's
error is interpolated on logarithmic axes. Times are the wall clock's, from the first sample to the
last.

`sooner` is by the relative squared error without the worst 0.1 % of the pixels, `sooner_all` with
them, `sooner_shown` by the squared error of the clipped, gamma-encoded picture, and `sooner_worst`
by the relative squared error that 95 % of the 16x8 blocks stay under. `fewer` is `sooner` in
samples and not in time.

`best` is the most that `fewer` could be: the gain if each 4x4 cell took samples in proportion to
its standard deviation, by a reference's variance output less its worst 0.1 %. `best_lit` is the
same over the cells with any noise, which bounds `sooner` if the others are free.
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

BLOCK_WIDTH, BLOCK_HEIGHT, CELL_SIDE = 16, 8, 4
ERRORS = ("sooner", "sooner_all", "sooner_shown", "sooner_worst")


@dataclass
class Render:
    picture: Array
    seconds: float
    samples: float  # a pixel, on average
    variance: Array | None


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
        spread = output.with_suffix(".variance.pfm")
        variance = read_pfm(spread) if spread.exists() else None
        return Render(
            read_pfm(output), float(seconds[1]), float(mean[1]) if mean else samples, variance
        )


def block_means(errors: Array, width: int = BLOCK_WIDTH, height: int = BLOCK_HEIGHT) -> Array:
    down, across = errors.shape[0] // height, errors.shape[1] // width
    whole = errors[: down * height, : across * width]
    blocks: Array = whole.reshape(down, height, across, width).mean(axis=(1, 3))
    return blocks


def bounds(variance: Array, truth: Array) -> dict[str, float]:
    relative = (variance / (truth**2 + DARK)).mean(axis=2, dtype=np.float64)
    trimmed = np.minimum(relative, np.quantile(relative, 1 - TRIMMED))
    cells = block_means(trimmed, CELL_SIDE, CELL_SIDE)
    lit = cells[cells > 1e-4 * cells.mean()]
    return {
        name: float(part.mean() / np.sqrt(part).mean() ** 2)
        for name, part in (("best", cells), ("best_lit", lit))
    }


def choose_threshold(few: Array, many: Array) -> float:
    """One that asks for about half the squared error of `few`."""
    errors = np.minimum((few - many) ** 2 / (np.minimum(few, many) ** 2 + DARK), 16).mean(axis=2)
    blocks = block_means(errors)
    return min(float(0.7 * blocks.sum() / max(np.sqrt(blocks).sum(), 1e-30)), 1.0)


def measure(result: Render, r: Array, s: Array) -> list[float]:
    """Seconds, samples, the mean, then the four errors in the order of ERRORS."""
    x = result.picture
    relative = ((x - r) * (x - s) / (((r + s) / 2) ** 2 + DARK)).mean(axis=2, dtype=np.float64)
    low, high = np.quantile(relative, [TRIMMED, 1 - TRIMMED])
    x, r, s = (np.clip(p, 0, 1) ** (1 / 2.2) for p in (x, r, s))
    figures = [
        result.seconds,
        result.samples,
        result.picture.mean(dtype=np.float64),
        relative[(relative >= low) & (relative <= high)].mean(),
        relative.mean(),
        ((x - r) * (x - s)).mean(dtype=np.float64),
        np.quantile(block_means(relative), 0.95),
    ]
    return [float(figure) for figure in figures]


def speed_up(errors: Array, costs: Array) -> float:
    """Both hold the figures of the few, the many and the adaptive samples."""
    if errors[1] >= errors[0]:  # fireflies hide how the error falls, so take it as 1 / cost
        return float(errors[1] * costs[1] / (errors[2] * costs[2]))
    error, cost = np.log(errors), np.log(costs)
    share = (error[2] - error[0]) / (error[1] - error[0])
    return float(np.exp(cost[0] + share * (cost[1] - cost[0]) - cost[2]))


def compare(command: list[str], samples: int, seeds: int) -> dict[str, float]:
    first = render([*command, "--aov", "variance"], 32 * samples, 1)
    assert first.variance is not None
    r, s = first.picture, render(command, 32 * samples, 2).picture
    threshold = choose_threshold(render(command, samples, 3).picture, r)
    ways = [(samples, 0.0), (4 * samples, 0.0), (64 * samples, threshold)]
    table = [
        [measure(render(command, spp, 4 + seed, limit), r, s) for spp, limit in ways]
        for seed in range(seeds)
    ]
    seconds, spp, means, *errors = np.mean(table, axis=0).T
    return {
        "threshold": threshold,
        "mean_spp": float(spp[2]),
        "seconds": float(seconds[2]),
        **{name: speed_up(error, seconds) for name, error in zip(ERRORS, errors, strict=True)},
        "fewer": speed_up(errors[0], spp),
        **bounds(first.variance, (r + s) / 2),
        "mse_few": float(errors[1][0]),
        "mse_many": float(errors[1][1]),
        "mse_adaptive": float(errors[1][2]),
        "mean_ratio": float(2 * means[2] / (r + s).mean(dtype=np.float64)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--wavetrace", default="build/bin/wavetrace")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--spp", type=int, default=64, help="of the shorter even render")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--json", type=Path, help="also write the results here")
    args = parser.parse_args()
    results: dict[str, dict[str, float]] = {}
    for scene in args.scenes:
        row = compare(
            [args.wavetrace, "render", str(scene), "--size", args.size], args.spp, args.seeds
        )
        if not results:
            print(f"{'scene':20}", *(f"{name:>13}" for name in row))
        print(f"{scene.stem:20}", *(f"{value:13.4g}" for value in row.values()), flush=True)
        results[scene.stem] = row
    if args.json:
        args.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
