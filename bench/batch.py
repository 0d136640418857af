#!/usr/bin/env python3
"""Pictures an hour from `wavetrace batch`, beside a Mitsuba loop; see docs/batches.md."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any


def time_batch(
    label: str,
    models: list[Path],
    count: int,
    folder: Path,
    options: argparse.Namespace,
    *more: str,
) -> float:
    """Pictures an hour, from the program's start to its exit. Every job loads its model anew."""
    jobs = folder / "jobs.jsonl"
    rounds = max(round(count / len(models)), 1)
    lines = [
        json.dumps({"scene": str(model), "output": str(folder / f"{seed}.png"), "seed": seed})
        for seed, model in enumerate(models * rounds)
    ]
    jobs.write_text("\n".join(lines))
    command = [options.wavetrace, "batch", str(jobs), "--redo", "--spp", str(options.spp)]
    command += ["--size", f"{options.side}x{options.side}", *more]
    start = time.monotonic()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.monotonic() - start
    if result.returncode:
        sys.exit(result.stderr[-3000:])
    rate = 3600 * len(lines) / seconds
    print(f"{label}: {rate:,.0f} pictures an hour ({len(lines)} jobs, {seconds:.2f} s)")
    print("   ", result.stderr.splitlines()[-1].partition("; ")[2], flush=True)
    return rate


def time_mitsuba(folder: Path, options: argparse.Namespace) -> dict[str, Any]:
    command = [sys.executable, str(Path(__file__).parent / "peers" / "batch_mitsuba.py")]
    command += [*map(str, options.models), "--folder", str(folder), "--variant", options.variant]
    command += ["--side", str(options.side), "--spp", str(options.spp)]
    command += ["--seconds", str(options.mitsuba_seconds)]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        sys.exit("Mitsuba failed; --mitsuba-seconds 0 leaves it out")
    found: dict[str, Any] = json.loads(result.stdout.splitlines()[-1])
    return found


def compare(folder: Path, options: argparse.Namespace) -> None:
    time_batch("cold caches", options.models, options.count, folder, options)
    time_batch("warm caches", options.models, options.count, folder, options)
    for jobs in options.jobs:
        time_batch(f"--jobs {jobs}", options.models, options.count, folder, options, "--jobs", jobs)
    if not options.mitsuba_seconds:
        return
    peer = time_mitsuba(folder, options)
    models = [Path(name) for name in peer["models"]]
    if not models:
        sys.exit("the converter serves none of these models")
    print(f"Mitsuba, on {len(models)} models:", ", ".join(model.stem for model in models))
    print(f"    {peer['cold_per_hour']:,.0f} an hour at first, then {peer['warm_per_hour']:,.0f}")
    ours = time_batch("wavetrace on those, warm", models, options.count, folder, options)
    print(f"{ours / peer['warm_per_hour']:.1f} times Mitsuba's warm rate")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=".glb files")
    parser.add_argument("--wavetrace", default="build/bin/wavetrace")
    parser.add_argument("--count", type=int, default=200, help="jobs in each run, roughly")
    parser.add_argument("--side", type=int, default=512)
    parser.add_argument("--spp", type=int, default=64)
    parser.add_argument("--jobs", action="append", default=[], help="also time this --jobs")
    parser.add_argument("--variant", default="cuda_ad_rgb", help="Mitsuba's")
    parser.add_argument("--mitsuba-seconds", type=float, default=10, help="0 leaves it out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # Empty caches, for wavetrace, the drivers and Dr.Jit.
        for variable in ("XDG_CACHE_HOME", "__GL_SHADER_DISK_CACHE_PATH", "DRJIT_CACHE_DIR"):
            os.environ[variable] = tempfile.mkdtemp(dir=folder)
        compare(Path(folder), options)


if __name__ == "__main__":
    main()
