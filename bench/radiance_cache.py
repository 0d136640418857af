#!/usr/bin/env python3
"""Measures the neural radiance cache against plain path tracing in equal time.

`wavetrace bench` times whole frames of 1 and of 8 samples, the cache's training and queries
included. A line through those gives the samples that fit a budget, and their error is interpolated
on logarithmic axes. The cache has had its warm-up, as it would in a running sequence. With two
independent plain references r and s, the mean of (x - r)(x - s) is the squared error of x, its
bias included and the references' noise not.

`gain` is plain tracing's relative squared error over the cache's: in the time of a cached frame of
one sample, and at each rate of frames. `trimmed` leaves out the worst 0.1 % of the pixels. `mean`
is the cached pictures' over the references'. `cache_ms` is the sum of the cache's three stages in
a frame of one sample, timed with no overlap.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Array, Json
from pictures import DARK, TRIMMED, read_pfm, run

TIMED_SAMPLES = (1, 8)
MEASURED_SAMPLES = (1, 8, 64)
RATES = (120, 60, 30)


def time_frames(args: argparse.Namespace, scene: Path) -> list[Json]:
    """The rows of `wavetrace bench`: the cache's TIMED_SAMPLES, then plain tracing's."""
    many = f"spp={TIMED_SAMPLES[1]}"
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        options = ["--size", args.size, "--bounces", args.bounces, "--runs", "5", "--nrc"]
        options += ["--traversal", "compute", "--schedule", "wavefront", "--nrc-warm-up", "8"]
        options += ["--sweep", f"{many};nrc=false;nrc=false,{many}", "--warm-up", args.warm_up]
        run([args.wavetrace, "bench", str(scene), *options, "--json", str(report)])
        rows: list[Json] = json.loads(report.read_text())["results"]
    return rows


def errors_of(pictures: list[Array], r: Array, s: Array) -> list[float]:
    """The relative squared error, the same trimmed, and the mean's ratio."""
    x, middle = np.stack(pictures), (r + s) / 2
    relative = ((x - r) * (x - s) / (middle**2 + DARK)).mean(axis=3, dtype=np.float64)
    low, high = np.quantile(relative, [TRIMMED, 1 - TRIMMED])
    trimmed = relative[(relative >= low) & (relative <= high)].mean()
    mean = x.mean(dtype=np.float64) / middle.mean(dtype=np.float64)
    return [float(relative.mean()), float(trimmed), float(mean)]


def measure_errors(args: argparse.Namespace, scene: Path) -> list[list[float]]:
    """For the cache's MEASURED_SAMPLES, then for plain tracing's."""
    kinds = [(False, args.reference_spp, 2)]
    kinds += [(cached, spp, args.seeds) for cached in (True, False) for spp in MEASURED_SAMPLES]
    with tempfile.TemporaryDirectory() as folder:
        groups: list[list[Json]] = []
        for cached, spp, count in kinds:
            job = {"scene": str(scene.resolve()), "nrc": cached, "spp": spp}
            seeds = range(sum(map(len, groups)), sum(map(len, groups)) + count)
            groups.append([{**job, "seed": n, "output": f"{folder}/{n}.pfm"} for n in seeds])
        jobs = Path(folder, "jobs.jsonl")
        jobs.write_text("".join(json.dumps(job) + "\n" for group in groups for job in group))
        options = ["--size", args.error_size or args.size, "--bounces", args.bounces]
        run([args.wavetrace, "batch", str(jobs), *options])
        (r, s), *rest = ([read_pfm(Path(job["output"])) for job in group] for group in groups)
    return [errors_of(pictures, r, s) for pictures in rest]


def error_in(ms: float, rows: list[Json], errors: list[float]) -> float:
    """Of as many samples as fit. Beyond the measured counts, the nearest line goes on."""
    (few, many), counts = TIMED_SAMPLES, MEASURED_SAMPLES
    first, second = (row["render_ms"] for row in rows)
    samples = few + (many - few) * (ms - first) / (second - first)
    if ms < first:
        samples = few * ms / first
    i = min(max(int(np.searchsorted(counts, samples)), 1), len(counts) - 1)
    share = np.log(samples / counts[i - 1]) / np.log(counts[i] / counts[i - 1])
    return float(errors[i - 1] * (errors[i] / errors[i - 1]) ** share)


def compare(rows: list[Json], errors: list[list[float]]) -> dict[str, float]:
    cached, plain = errors[: len(MEASURED_SAMPLES)], errors[len(MEASURED_SAMPLES) :]
    stages = rows[0]["stage_ms"]
    figures = {
        "plain_ms": rows[2]["render_ms"],
        "frame_ms": rows[0]["render_ms"],
        "cache_ms": sum(ms for stage, ms in stages.items() if stage.startswith("nrc")),
        "mean": float(np.mean([row[2] for row in cached])),
    }
    budgets = {"1spp": figures["frame_ms"], **{f"{rate}Hz": 1000 / rate for rate in RATES}}
    for kind, name in enumerate(("gain", "trimmed")):
        for budget, ms in budgets.items():
            without = error_in(ms, rows[2:], [row[kind] for row in plain])
            figures[f"{name}_{budget}"] = without / error_in(
                ms, rows[:2], [r[kind] for r in cached]
            )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--wavetrace", default="build/bin/wavetrace")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--error-size", help="measure the errors on smaller pictures")
    parser.add_argument("--bounces", default="1023")
    parser.add_argument("--reference-spp", type=int, default=1024)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--warm-up", default="0.5", help="seconds before each timed row")
    parser.add_argument("--json", type=Path, help="also write the results here")
    args = parser.parse_args()
    results: dict[str, dict[str, float]] = {}
    for scene in args.scenes:
        row = compare(time_frames(args, scene), measure_errors(args, scene))
        if not results:
            print(f"{'scene':14}", *(f"{name:>13}" for name in row))
        print(f"{scene.stem:14}", *(f"{value:13.4g}" for value in row.values()), flush=True)
        results[scene.stem] = row
    if args.json:
        args.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
