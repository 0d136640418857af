#!/usr/bin/env python3
"""Measures the neural radiance cache against plain path tracing in equal time.

`wavetrace bench` times whole frames of a few samples, the cache's training and queries included.
The cache has had its warm-up, as it would in a running sequence. With two independent plain
references r and s, the mean of (x - r)(x - s) is the squared error of x, its bias included and the
references' noise not. Plain tracing's error in the time of a cached frame is interpolated on
logarithmic axes.

`gain` is plain tracing's relative squared error over the cache's, and `trimmed` the same without the
worst 0.1 % of the pixels. `mean` is the cached pictures' over the references'. `cache_ms` is the sum
of the cache's three stages in a frame of one sample, timed with no overlap.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Array, Json
from pictures import DARK, TRIMMED, render_wavetrace, run

CACHED_SAMPLES = (1, 4)
PLAIN_SAMPLES = (1, 4, 16)
FRAMES = [(True, spp) for spp in CACHED_SAMPLES] + [(False, spp) for spp in PLAIN_SAMPLES]


def time_frames(args: argparse.Namespace, scene: Path) -> list[Json]:
    """The rows of `wavetrace bench`, in the order of FRAMES."""
    sweep = ";".join(f"nrc={str(cached).lower()},spp={spp}" for cached, spp in FRAMES[1:])
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        options = ["--size", args.size, "--bounces", args.bounces, "--runs", "5", "--nrc"]
        options += ["--traversal", "compute", "--schedule", "wavefront", "--sweep", sweep]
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
    """In the order of FRAMES."""

    def render(cached: bool, spp: int, seed: int) -> Array:
        options = ["--size", args.error_size or args.size, "--bounces", args.bounces]
        options += ["--spp", str(spp), "--seed", str(seed), *(["--nrc"] if cached else [])]
        return render_wavetrace(args.wavetrace, scene, options)

    with ThreadPoolExecutor(args.jobs) as pool:
        references = [pool.submit(render, False, args.reference_spp, seed) for seed in (1, 2)]
        pictures = [
            [pool.submit(render, cached, spp, 3 + seed) for seed in range(args.seeds)]
            for cached, spp in FRAMES
        ]
        r, s = (reference.result() for reference in references)
        return [errors_of([picture.result() for picture in row], r, s) for row in pictures]


def on_log_axes(x: float, xs: list[float], ys: list[float]) -> float:
    """Beyond the ends, the nearest two points' line goes on."""
    i = min(max(int(np.searchsorted(xs, x)), 1), len(xs) - 1)
    share = np.log(x / xs[i - 1]) / np.log(xs[i] / xs[i - 1])
    return float(ys[i - 1] * (ys[i] / ys[i - 1]) ** share)


def compare(rows: list[Json], errors: list[list[float]]) -> dict[str, float]:
    times, first = [row["render_ms"] for row in rows], len(CACHED_SAMPLES)
    stages = rows[0]["stage_ms"]
    figures = {
        "plain_ms": times[first],
        "cache_ms": sum(ms for stage, ms in stages.items() if stage.startswith("nrc")),
    }
    for i, spp in enumerate(CACHED_SAMPLES):
        figures[f"frame_ms_{spp}"] = times[i]
        for kind, name in enumerate(("gain", "trimmed")):
            plain = on_log_axes(times[i], times[first:], [row[kind] for row in errors[first:]])
            figures[f"{name}_{spp}"] = plain / errors[i][kind]
    figures["mean"] = errors[first - 1][2]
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
    parser.add_argument("--jobs", type=int, default=4, help="untimed renders at once")
    parser.add_argument("--json", type=Path, help="also write the results here")
    args = parser.parse_args()
    results: dict[str, dict[str, float]] = {}
    for scene in args.scenes:
        row = compare(time_frames(args, scene), measure_errors(args, scene))
        if not results:
            print(f"{'scene':14}", *(f"{name:>11}" for name in row))
        print(f"{scene.stem:14}", *(f"{value:11.4g}" for value in row.values()), flush=True)
        results[scene.stem] = row
    if args.json:
        args.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
