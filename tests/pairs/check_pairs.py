#!/usr/bin/env python3
"""Tries every pair of wavetrace's features: it must be refused by name, warned of, or right.

The pairs that should work are packed into rows, each of which is one command with dozens of
features. A row that fails prints a line that --only repeats; take features from it to find the two.
"""

import argparse
import itertools
import math
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench" / "peers"))

from glb import Array
from pair_features import FEATURES, REQUIRED, Row, having
from pair_judge import Speck
from pair_options import HEIGHT, WIDTH, given, words, write_inputs
from pair_pictures import write_png
from pair_plan import Matrix, choices, witnesses
from pair_refusals import try_refusals, try_warnings
from pair_runs import Machine
from pair_trial import Trial

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "cli.md"
# Features that a machine or a build may lack.
OPTIONAL = [".usda", "--denoiser oidn", "--validation", "--traversal query", "--traversal pipeline"]
SECOND_SEED = "41"
QUICK = [
    "--restir gi; --macro-tiles; --pool-size; --env 0.9,0.7,0.5; point light",
    "fit; .usda; --material; --parameters; --env 0.9,0.7,0.5; --bounces",
    "--caustics on; --shutter; moving object; mirror; point light; --time; --bounces",
]


def find_lacking(machine: Machine, folder: Path) -> list[str]:
    """Each fails for want of the feature before it finds that the camera is unknown."""
    scenes = [write_inputs(frozenset({extension}), folder) for extension in (".glb", ".usda")]
    listing = machine.run(folder, ["devices"]).stdout

    def lacks(name: str) -> bool:
        if name.startswith("--traversal"):
            return name.split()[1] not in listing.strip().split("\n\n")[0]
        more = ["--mpi"] if name.endswith("--mpi") else words(given(frozenset(), [name]))
        arguments = ["render", scenes[name == ".usda"], "-o", "a.exr", "--camera=none", *more]
        try:
            return 'camera "none"' not in machine.run(folder, arguments).stderr
        except OSError:
            return True

    lacking = [name for name in [*OPTIONAL, "render --mpi"] if lacks(name)]
    return lacking + ["batch --mpi"] * ("render --mpi" in lacking)


def stated_row(text: str) -> Row:
    """With a command, a format and a picture if it names none."""
    names = {name.strip() for name in text.split(";")}
    if unknown := names - FEATURES.keys():
        raise SystemExit(f"unknown features: {sorted(unknown)}")
    return frozenset(names | {c[0] for c in map(choices, REQUIRED) if names.isdisjoint(c)})


def seeded_row(matrix: Matrix, seed: int) -> Row:
    """A few features, since a CPU takes seconds over each kernel."""
    matrix.dice.seed(seed)
    row = stated_row("render; --bounces")
    cheap = having("neutral", frozenset(FEATURES)) + having("knob", frozenset(FEATURES))
    cheap += [name for name, feature in FEATURES.items() if not feature.option]
    for name in matrix.dice.sample(cheap, 40):
        grown = matrix.meet(row, [[name]]) or row
        row = grown if len(grown) == len(row) + 1 and "--devices" not in grown else row
    return row


def write_sheet(path: Path, pictures: list[list[Array]], across: int = 8) -> None:
    """Each row's picture, with the plain render below it."""
    sheet = np.ones((math.ceil(len(pictures) / across), 2 * HEIGHT + 4, across, WIDTH + 2, 3))
    for i, shown in enumerate(pictures):
        if shown and shown[0].shape[:2] == (HEIGHT, WIDTH):
            sheet[i // across, :-4, i % across, :-2] = np.vstack([p[..., :3] for p in shown])
    write_png(path, sheet.reshape(-1, across * (WIDTH + 2), 3).repeat(2, 0).repeat(2, 1))


def try_rows(rows: list[Row], machine: Machine, folder: Path, options: argparse.Namespace) -> int:
    """Returns how many failed or were not reached."""
    end, drawing = time.monotonic() + options.seconds, threading.Lock()
    numbers = options.rows or list(range(len(rows)))
    pictures: list[list[Array]] = [[] for _ in numbers]

    def attempt(number: int) -> bool:
        start, own = time.monotonic(), folder / f"row{number}"
        if start > end:
            print(f"row {number}: not reached", flush=True)
            return False
        shutil.rmtree(own, ignore_errors=True)
        own.mkdir()
        trial = Trial(machine, rows[number], own)
        faults = trial.faults()
        specks = []
        if faults and all(isinstance(fault, Speck) for fault in faults):
            specks = [f"with the first seed, {fault}" for fault in faults]
            (own / "again").mkdir()
            trial = Trial(machine, rows[number], own / "again")
            trial.options["seed"] = SECOND_SEED
            faults = trial.faults()
        verdict = "WRONG" if faults else "right"
        lines = [f"row {number}: {verdict}, {time.monotonic() - start:.0f} s", *specks, *faults]
        lines += [f"--only '{'; '.join(sorted(rows[number]))}'"] * bool(faults)
        print("\n    ".join(lines), flush=True)
        with drawing:  # after each row, since a long run may be stopped
            pictures[numbers.index(number)] = trial.shown
            if options.sheet:
                write_sheet(options.sheet, pictures)
        return not faults

    with ThreadPoolExecutor(options.jobs) as pool:
        right = sum(pool.map(attempt, numbers))
    print(f"{right} of {len(numbers)} rows are right")
    return len(numbers) - right


def check(folder: Path, options: argparse.Namespace) -> int:
    program = Path(shutil.which(options.wavetrace) or options.wavetrace).resolve()
    machine = Machine(str(program), options.mpirun, options.spp)
    if options.only:
        return try_rows([*map(stated_row, options.only)], machine, folder, options)
    matrix = Matrix(MANUAL, lambda c: machine.run(folder, [c, "--help"]).stdout)
    faults = [f"--{name} is no feature in pair_features.py" for name in matrix.unknown_options]
    lacking = find_lacking(machine, folder)
    print(f"{len(FEATURES)} features; this machine lacks {', '.join(lacking) or 'none'}")
    refused = sorted((pair for pair in matrix.refused if pair.isdisjoint(lacking)), key=sorted)
    warned = [frozenset(pair) for pair in matrix.warned]
    if not options.rows:
        (folder / "warned").mkdir()
        faults += try_refusals(refused, machine, folder)
        faults += try_warnings(warned, machine, folder / "warned")
        counts = f"{len(refused)} pairs are refused and {len(warned)} warned of"
        print(counts, *faults, sep="\n    ")
    matrix.drop(lacking)
    if options.quick:
        rows = [row for row in map(stated_row, QUICK) if row.isdisjoint(lacking)]
        rows.append(seeded_row(matrix, options.seed))
    else:
        wanted = set(options.beside or FEATURES)
        pairs = {pair for pair in matrix.workable() if pair & wanted}
        rows = list(matrix.cover(pairs, options.seed))
        held = {frozenset(p) for row in rows for p in itertools.product(witnesses(row), row)}
        every = math.comb(len(FEATURES), 2)
        print(f"{len(pairs & held)} of the {every} pairs should work, in {len(rows)} rows")
    return len(faults) + try_rows(rows, machine, folder, options)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--wavetrace", default="build/bin/wavetrace", help="the program")
    add("--mpirun", default="mpirun", help="the launcher for --mpi")
    add("--quick", action="store_true", help="the refusals and four small rows, as CI does")
    add("--beside", action="append", metavar="FEATURE", help="only the pairs with this; repeatable")
    add("--only", action="append", metavar="'A; B'", help="only a row of these; repeatable")
    add("--rows", type=int, nargs="+", metavar="N", help="only these rows, and no refusals")
    add("--seed", type=int, default=1, help="another seed packs the pairs into other rows")
    add("--spp", type=int, default=32, help="samples in a row; 256 on a GPU finds smaller faults")
    add("--jobs", type=int, default=os.cpu_count(), help="rows at once")
    add("--seconds", type=float, default=math.inf, help="start no row after this long")
    add("--sheet", type=Path, metavar="FILE.png", help="write a contact sheet")
    add("--keep", type=Path, help="a folder for each row's files and commands")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            return int(check(folder, options) > 0)
        except (OSError, subprocess.TimeoutExpired) as failure:
            print(failure, file=sys.stderr)
            return 1


if __name__ == "__main__":
    sys.exit(main())
