#!/usr/bin/env python3
"""Kills batches and checkpointed renders at random moments, and watches a long batch's memory."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BATCH_JOBS = 400


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


def batch_command(folder: Path, count: int, options: argparse.Namespace) -> list[str]:
    folder.mkdir()
    jobs = folder.with_suffix(".jsonl")
    with jobs.open("w") as file:
        for seed in range(count):
            job = {"scene": str(options.model), "output": str(folder / f"{seed}.exr"), "seed": seed}
            if count > BATCH_JOBS:
                job |= {"stats": str(folder / f"{seed}.json"), "size": [16 + seed % 41, 32]}
            print(json.dumps(job), file=file)
    return [options.wavetrace, "batch", str(jobs), "--quiet", "--size", "32x32", "--spp", "4"]


def change_time(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def kill_after_progress(command: list[str], watched: Path, seconds: float) -> bool:
    """Waits until `watched` changes, and up to `seconds` more. False if the program ends first."""
    before = change_time(watched)
    with subprocess.Popen(command) as process:
        while process.poll() is None and change_time(watched) == before:
            time.sleep(0.001)
        time.sleep(random.uniform(0, seconds))
        running = process.poll() is None
        process.kill()
    return running


def kill_batches(root: Path, options: argparse.Namespace) -> None:
    whole, broken = root / "whole", root / "broken"
    subprocess.run(batch_command(whole, BATCH_JOBS, options), check=True)
    command = batch_command(broken, BATCH_JOBS, options)
    kills = 0
    for attempt in range(options.kills + 1):
        if attempt < options.kills:
            kills += kill_after_progress(command, root / "broken.jsonl.done", 0.01)
        else:
            subprocess.run(command, check=True)
        for path in broken.iterdir():
            # A hidden file is a whole picture that was about to replace an older one.
            twins = list(whole.iterdir()) if path.name[0] == "." else [whole / path.name]
            require(path.read_bytes() in map(Path.read_bytes, twins), f"{path.name} differs")
    require(len(list(broken.glob("[0-9]*"))) == BATCH_JOBS, "pictures are missing")
    print(f"batch: {kills} kills, no partial file, the same bits", flush=True)


def kill_renders(root: Path, options: argparse.Namespace) -> None:
    render = [options.wavetrace, "render", str(options.model), "--quiet", "--size", "64x64"]
    saved, stats, outputs = root / "saved", root / "stats.json", [root / "a.exr", root / "b.exr"]
    command = [*render, "-o", str(outputs[0]), "--spp", "1000000000", "--checkpoint", str(saved)]
    command += ["--checkpoint-interval", "0"]
    kills = sum(kill_after_progress(command, saved, 0.1) for _ in range(options.kills))
    subprocess.run([*command, "--time-limit", "0.01", "--stats", str(stats)], check=True)
    samples = json.loads(stats.read_text())["spp"]
    subprocess.run([*render, "-o", str(outputs[1]), "--spp", str(samples)], check=True)
    require(outputs[0].read_bytes() == outputs[1].read_bytes(), "the resumed picture differs")
    print(f"checkpoint: {kills} kills in {samples} samples, the same bits", flush=True)


def watch_memory(root: Path, options: argparse.Namespace) -> None:
    folder = root / "long"
    marks = [options.count * tenth // 10 for tenth in (1, 3, 5, 7, 9)]
    resident = []
    with subprocess.Popen(batch_command(folder, options.count, options)) as process:
        for mark in marks:
            while process.poll() is None and not (folder / f"{mark}.json").exists():
                time.sleep(0.002)
            status = Path(f"/proc/{process.pid}/status").read_text()
            resident.append(int(status.partition("VmRSS:")[2].split()[0]) / 1024)
    require(process.returncode == 0, "the long batch failed")
    for mark, host in zip(marks, resident, strict=True):
        device = json.loads((folder / f"{mark}.json").read_text())["gpu_bytes"] / 2**20
        print(f"job {mark}: host {host:.1f} MiB, device {device:.1f} MiB")
    require(max(resident) < 1.05 * resident[0], "host memory grew")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--wavetrace", default="build/bin/wavetrace")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--count", type=int, default=2000, help="jobs in the long batch")
    options = parser.parse_args()
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        for step in (kill_batches, kill_renders, watch_memory):
            step(Path(folder), options)


if __name__ == "__main__":
    main()
