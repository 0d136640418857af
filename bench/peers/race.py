#!/usr/bin/env python3
"""Races wavetrace against Mitsuba 3's CUDA path tracer; see docs/agreement.md."""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from glb import Glb, Json
from pictures import frame_options, measure_noise, render_wavetrace, run
from race_mitsuba import SAMPLERS, Worker, find_driver

STANDARD_PIXELS = 3840 * 2160
COLUMNS = {
    "wavetrace_ms": "wavetrace ms",
    "mitsuba_1spp_ms": "Mitsuba ms, 1 spp",
    "mitsuba_ms": "Mitsuba ms, best",
    "sample_speedup": "x a sample",
    "relative_mse_speedup": "x to equal error",
    "trimmed_mse_speedup": "x to equal trimmed error",
    "mean_ratio": "Ratio of means",
}


def attempt(
    step: Callable[[Path, argparse.Namespace], Json], scene: Path, options: argparse.Namespace
) -> Json:
    try:
        return step(scene, options)
    except (OSError, RuntimeError, ValueError, subprocess.TimeoutExpired) as error:
        return {"failure": str(error)}


def wavetrace_noise(scene: Path, options: argparse.Namespace) -> Json:
    frame = frame_options(Glb(scene).frame(options.noise_pixels), options.bounces)
    frame += ["--spp", str(options.noise_spp), *options.wavetrace_options]
    deadline = time.monotonic() + options.patience
    pictures = [
        render_wavetrace(
            options.wavetrace, scene, [*frame, "--seed", str(seed)], deadline - time.monotonic()
        )
        for seed in range(options.seeds)
    ]
    return measure_noise(np.array(pictures))


def wavetrace_time(scene: Path, options: argparse.Namespace) -> Json:
    report = Path(options.scratch, "bench.json")
    command = [options.wavetrace, "bench", str(scene), "--spp", "1", "--runs", "7"]
    command += frame_options(Glb(scene).frame(options.pixels), options.bounces)
    command += ["--warm-up", "0.5", "--json", str(report), *options.wavetrace_options]
    run(command, options.patience)
    timed = json.loads(report.read_text())
    sample_ms = min(row["render_ms"] for row in timed["results"])
    return {"device": timed["device"], "sample_ms": sample_ms, "rows": timed["results"]}


def summarise(ours: Json, samplers: Json) -> dict[str, float]:
    """Each of Mitsuba's figures is its best over the samplers and launches that worked."""
    figures = {"wavetrace_ms": ours["sample_ms"]} if "sample_ms" in ours else {}
    timed = [result for result in samplers.values() if "launches" in result]
    if not timed:
        return figures
    times = [min(launch["sample_ms"] for launch in result["launches"]) for result in timed]
    figures["mitsuba_ms"] = min(times)
    if single := [x["sample_ms"] for result in timed for x in result["launches"] if x["spp"] == 1]:
        figures["mitsuba_1spp_ms"] = min(single)
    if "sample_ms" not in ours:
        return figures
    figures["sample_speedup"] = min(times) / ours["sample_ms"]
    if "mean" in ours:
        figures["mean_ratio"] = ours["mean"] / statistics.mean(result["mean"] for result in timed)
        for error in ("relative_mse", "trimmed_mse"):
            # Error falls as 1 / time, so time to equal error goes as error x time a sample.
            cost = min(result[error] * ms for result, ms in zip(timed, times, strict=True))
            figures[f"{error}_speedup"] = cost / (ours[error] * ours["sample_ms"])
    return figures


def print_row(name: str, figures: dict[str, float]) -> None:
    cells = [f"{figures[key]:.3f}" if key in figures else "-" for key in COLUMNS]
    print(f"| {' | '.join([name, *cells])} |", flush=True)


def say_failures(name: str, sides: Json) -> bool:
    failures = {side: result["failure"] for side, result in sides.items() if "failure" in result}
    for side, failure in failures.items():
        print(f"{name}: {side}: {failure}", file=sys.stderr, flush=True)
    return bool(failures)


def race(options: argparse.Namespace, workers: dict[Path, dict[str, Worker]]) -> bool:
    """Whether everything ran. The report is rewritten after each scene."""
    start = time.monotonic()
    with ThreadPoolExecutor(len(workers)) as pool:
        noises = list(pool.map(lambda scene: attempt(wavetrace_noise, scene, options), workers))
    for samplers in workers.values():
        for worker in samplers.values():
            worker.receive(start + options.patience)
    print(f"Compiled, and measured the noise, in {time.monotonic() - start:.0f} s.\n")
    print(f"| Scene | {' | '.join(COLUMNS.values())} |\n{'|---' * (len(COLUMNS) + 1)}|", flush=True)

    scenes: Json = {}
    report = {"options": vars(options), "scenes": scenes}
    failed = False
    for (scene, samplers), noise in zip(workers.items(), noises, strict=True):
        for worker in samplers.values():
            worker.take_turn(time.monotonic() + options.patience)
        theirs = {sampler: worker.result for sampler, worker in samplers.items()}
        ours = noise | attempt(wavetrace_time, scene, options)
        figures = summarise(ours, theirs)
        scenes[str(scene)] = {"figures": figures, "wavetrace": ours, "mitsuba": theirs}
        print_row(scene.stem, figures)
        failed |= say_failures(scene.stem, {"wavetrace": ours} | theirs)
        rows = [entry["figures"] for entry in scenes.values()]
        report["geometric_means"] = {
            key: statistics.geometric_mean(row[key] for row in rows)
            for key in COLUMNS
            if all(row.get(key, 0) > 0 for row in rows)
        }
        options.json.write_text(json.dumps(report, indent=1, default=str) + "\n")
    print_row("Geometric mean", report["geometric_means"])
    return not failed


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("scenes", nargs="+", type=Path, metavar="SCENE.glb")
    add("--json", type=Path, default="build/race.json", help="where every figure is written")
    add("--wavetrace", default="build/bin/wavetrace", help="the program")
    add("--wavetrace-options", type=shlex.split, default="--traversal compute", help="for it")
    add("--variant", default="cuda_ad_rgb", help="Mitsuba's; llvm_ad_rgb runs on the CPU")
    add("--samplers", nargs="+", choices=SAMPLERS, default=SAMPLERS, help="Mitsuba's")
    add("--batch-spp", type=int, default=16, help="in Mitsuba's larger launch; a power of 4")
    add("--no-reordering", action="store_true", help="of threads, in Mitsuba's larger launch")
    add("--bounces", type=int, default=4, help="scattering events")
    add("--pixels", type=int, default=STANDARD_PIXELS, help="in the frame that is timed")
    add("--noise-pixels", type=int, default=640 * 360, help="in the frames that give the error")
    add("--noise-spp", type=int, default=64, help="in each of those; a power of 4")
    add("--seeds", type=int, default=8, help="how many of those")
    add("--patience", type=float, default=90, help="seconds before a step is given up")
    options = parser.parse_args()
    if options.seeds < 2:
        parser.error("--seeds must be at least 2")
    for spp in (options.batch_spp, options.noise_spp):
        if spp not in (4**power for power in range(1, 8)):
            parser.error(f"Mitsuba's ldsampler needs a power of 4 from 4 to 16384, not {spp} spp")
    return options


def main() -> int:
    options = parse_options()
    try:
        options.json.touch()
        run([options.wavetrace, "devices"])
        if options.variant.startswith("cuda"):
            find_driver()
    except (OSError, RuntimeError) as error:
        print(error, file=sys.stderr)
        return 1
    # Each worker would otherwise start a thread a core that it never needs.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as options.scratch:
        workers = {
            scene: {sampler: Worker(scene, sampler, options) for sampler in options.samplers}
            for scene in dict.fromkeys(options.scenes)
        }
        try:
            return 0 if race(options, workers) else 1
        finally:
            for samplers in workers.values():
                for worker in samplers.values():
                    worker.process.kill()


if __name__ == "__main__":
    sys.exit(main())
