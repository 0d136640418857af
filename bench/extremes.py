#!/usr/bin/env python3
"""Looks for cliffs: times whole processes that load, render and write extreme inputs.

Each scene is taken at a tenth of its size and at all of it, and each feature at one pixel and at
a large size. The first figures are seconds from start to exit, for the command line, a C program
and Python. The rest are the command line's: milliseconds from --stats, and peak memory.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from multiprocessing import Pool
from pathlib import Path

import extreme_scenes

HERE = Path(__file__).parent
FRONTS = ("cli", "c", "python")
STAGES = ("load", "build", "compile", "render", "write")
HD, UHD, UHD8, UHD16 = ((1920 * n, 1080 * n) for n in (1, 2, 4, 8))
STAGE_TRIANGLES = 10_000

SCENES = {
    "triangle": ("triangles", 10),
    "triangles": ("triangles", 50_000_000),
    "materials": ("materials", 10_000),
    "textures": ("textures", 2_000),
    "lights": ("lights", 1_000_000),
    "foliage": ("foliage", 1_000_000),
    "slivers": ("slivers", 100_000),
    "glass": ("glass", 8_000),
}
FEATURES = {
    "png": (UHD16, ""),
    "jpg": (UHD16, "output=a.jpg"),
    "exr": (UHD16, "output=a.exr"),
    "half": (UHD16, "output=a.exr half=true"),
    "pfm": (UHD16, "output=a.pfm"),
    "transparent": (UHD8, "output=a.exr transparent=true"),
    "aovs": (UHD, "output=a.exr aov=depth,normal,position,albedo,uv,alpha,diffuse,variance"),
    "cryptomatte": (UHD, "output=a.exr aov=cryptomatte"),
    "adaptive": (UHD8, "noise-threshold=0.05 spp=64"),
    "checkpoint": (UHD8, "checkpoint=a.checkpoint"),
    "merge": (UHD8, "output=a.exr"),
    "shutter": (UHD8, "shutter=0.1 time=0.5"),
    "sequence": (UHD, "output=a#.png frames=0:23"),
    "caustics": (UHD8, "caustics=on"),
    "restir": (UHD, "restir=pt"),
    "cache": (UHD8, "nrc=true"),
    "preset": (UHD8, "preset=realtime spp=1"),
    "fit": (HD, "output=a.exr"),
    "devices": (UHD8, "devices=0,0"),
}
LIMITED = {"merge": 1, "fit": 1} | dict.fromkeys(("half", "checkpoint", "shutter", "sequence"), 2)


@dataclass(frozen=True)
class Case:
    name: str
    label: str
    generator: str
    count: int
    size: tuple[int, int]
    words: str = ""

    def scene(self, folder: Path) -> Path:
        return folder / f"{self.generator}-{self.count}.glb"

    def options(self) -> dict[str, str]:
        usual = f"output=a.png size={self.size[0]}x{self.size[1]} spp=4 bounces=4 env=1,1,1"
        return dict(word.split("=") for word in f"{usual} caustics=off {self.words}".split())


def list_cases(args: argparse.Namespace) -> Iterator[Case]:
    def shrunk(size: tuple[int, int]) -> tuple[int, int]:
        return max(round(size[0] / args.shrink**0.5), 1), max(round(size[1] / args.shrink**0.5), 1)

    for name in args.cases or [*SCENES, *FEATURES]:
        if name in SCENES:
            generator, most = SCENES[name]
            counts = [max(most // part // args.shrink, 1) for part in (10, 1)]
            words = "bounces=64" if name == "glass" else ""
            pair = [Case(name, f"{n:,}", generator, n, shrunk(HD), words) for n in counts]
        else:
            large, words = FEATURES[name]
            sizes = [(1, 1), shrunk(large)]
            pair = [
                Case(name, f"{w}x{h}", "stage", STAGE_TRIANGLES, (w, h), words) for w, h in sizes
            ]
        yield from {"both": pair, "small": pair[:1], "large": pair[1:]}[args.sizes]


def list_commands(case: Case, front: str, args: argparse.Namespace) -> list[list[str]]:
    """The last is timed, and those before it make its inputs."""
    scene, words = str(case.scene(args.folder)), [f"{k}={v}" for k, v in case.options().items()]
    if front == "c":
        return [[str(args.c_program.resolve()), scene, *words]]
    if front == "python":
        return [[sys.executable, str((HERE / "whole_process.py").resolve()), scene, *words]]
    program = str(args.wavetrace.resolve())
    flags = [f"--{word}".removesuffix("=true") for word in words]
    render = [program, "render", scene, "--quiet", *flags]
    if case.name == "merge":
        second = [*render, "--output=b.exr", "--sample-offset=4"]
        return [render, second, [program, "merge", "a.exr", "b.exr", "--output=c.exr", "--quiet"]]
    if case.name == "fit":
        fit = "--view=0=a.exr --material=1 --steps=10 --spp=4 --bounces=4 --env=1,1,1 --quiet"
        return [render, [program, "fit", scene, "--output=a.json", *fit.split()]]
    return [[*render, "--stats=stats.json"]]


def run(command: list[str], folder: str) -> tuple[float, int]:
    """Seconds, and the peak of resident bytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4((process := subprocess.Popen(command, cwd=folder)).pid, 0)
    process.returncode = status
    if status:
        print("failed:", *command, file=sys.stderr)
    return float("nan") if status else time.perf_counter() - start, usage.ru_maxrss * 1024


def measure(case: Case, args: argparse.Namespace) -> str:
    cells, details = dict.fromkeys(FRONTS, ""), [""] * (len(STAGES) + 2)
    for front in FRONTS[: LIMITED.get(case.name)]:
        if front not in args.fronts:
            continue
        folder = tempfile.mkdtemp(dir=args.folder)
        seconds, peak = [run(command, folder) for command in list_commands(case, front, args)][-1]
        cells[front] = f"{seconds:.2f}"
        if front == "cli":
            details[-1] = f"{peak / 1e6:.0f}"
        if (report := Path(folder, "stats.json")).exists():
            stats = json.loads(report.read_text())
            figures = [*(stats[f"{stage}_ms"] for stage in STAGES), stats["gpu_bytes"] / 1e6]
            details[:-1] = [f"{figure:.0f}" for figure in figures]
        shutil.rmtree(folder)
    return "| " + " | ".join([case.name, case.label, *cells.values(), *details]) + " |"


def sweep(args: argparse.Namespace) -> None:
    cases = list(list_cases(args))
    missing = {(case.scene(args.folder), case.generator, case.count) for case in cases}
    with Pool() as pool:  # a child's peak memory starts from its parent's
        pool.starmap(extreme_scenes.write, [job for job in missing if not job[0].exists()], 1)
    if args.warm_up:
        with ThreadPoolExecutor(args.warm_up) as threads:
            list(threads.map(lambda case: measure(case, args), cases))
        return
    heads = ["Case", "Size", "CLI", "C", "Python", *STAGES, "Device MB", "Host MB"]
    print("|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
    for case in cases:
        print(measure(case, args), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join([*SCENES, *FEATURES]))
    parser.add_argument("--wavetrace", type=Path, default=HERE.parent / "build/bin/wavetrace")
    program = HERE.parent / "build/tests/bench_whole_process"
    parser.add_argument("--c-program", type=Path, default=program)
    parser.add_argument("--fronts", type=lambda text: text.split(","), default=FRONTS)
    parser.add_argument("--sizes", choices=("both", "small", "large"), default="both")
    parser.add_argument("--shrink", type=int, default=1, help="divide every size, for a quick look")
    parser.add_argument("--folder", type=Path, help="keeps the scenes there, and reuses them")
    parser.add_argument("--warm-up", type=int, metavar="N", help="only fill the caches, N at once")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        args.folder = (args.folder or Path(temporary)).resolve()
        args.folder.mkdir(parents=True, exist_ok=True)
        sweep(args)


if __name__ == "__main__":
    main()
