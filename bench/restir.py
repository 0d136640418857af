#!/usr/bin/env python3
"""Races ReSTIR against plain path tracing in equal time, on single frames of a moving camera.

There are two races: direct light in the yard of 12,500 lamps of many_lights.py, and four bounces in
an interior. The camera walks sideways at 0.5 m/s and turns at 10 degrees a second, at 60 frames a
second. The error is the relative MSE against a converged picture of the same frame.

Plain path tracing gets the best of several settings, at its best time for a sample, and as many
samples as fit in ReSTIR's frame. A fraction of a sample counts, by interpolation.
"""

import argparse
import json
import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Array, Json
from many_lights import write_scene
from pictures import DARK, TRIMMED, frame_options, print_figures, read_pfm, run

METRES_A_FRAME = 0.5 / 60
RADIANS_A_FRAME = math.radians(10) / 60
# Both sides have a pool that holds all of a frame's paths.
ROOMY = ["--pool-size", "8000000"]
PLAIN_CANDIDATES = (1, 2, 4)


@dataclass
class Race:
    program: str
    scene: Path
    options: list[str]
    path: Path

    def render(self, frame: int, options: list[str]) -> Array:
        view = ["--camera-path", str(self.path), "--frames", f"{frame}:{frame}"]
        with tempfile.TemporaryDirectory() as folder:
            command = [self.program, "render", str(self.scene), "-o", f"{folder}/####.pfm"]
            run([*command, *self.options, *view, *options])
            return read_pfm(Path(folder, f"{frame:04}.pfm"))

    def restir(self, frame: int, options: list[str]) -> tuple[Array, Json]:
        """The frame, after all those before it, and its statistics."""
        with tempfile.TemporaryDirectory() as folder:
            stats = Path(folder, "stats.json")
            history = ["--spp", "1", "--warm-up", str(frame), "--stats", str(stats)]
            return self.render(frame, [*options, *history]), json.loads(stats.read_text())

    def sample_ms(self, frame: int) -> list[float]:
        """The time of a plain sample, with each of PLAIN_CANDIDATES."""
        view = json.loads(self.path.read_text())[frame]
        place = [f"--{key.replace('_', '-')}={','.join(map(str, view[key]))}" for key in view]
        report = self.path.with_name("times.json")
        sweep = ";".join(f"light-candidates={count}" for count in PLAIN_CANDIDATES[1:])
        command = [self.program, "bench", str(self.scene), *self.options, *place, "--spp", "3"]
        command += ["--traversal", "auto", "--schedule", "auto", "--runs", "5", "--warm-up", "0.2"]
        run([*command, "--sweep", sweep, "--json", str(report)])
        return [row["render_ms"] / 3 for row in json.loads(report.read_text())["results"]]


def begin_race(program: str, scene: Path, options: list[str], frames: int, folder: Path) -> Race:
    """Writes the camera's path, which starts at the scene's own camera."""
    probe = folder / f"{scene.stem}.pfm"
    least = ["--size", "16x9", "--spp", "1", "--bounces", "0", "--write-camera"]
    run([program, "render", str(scene), "-o", str(probe), *least])
    camera = json.loads(probe.with_suffix(".camera.json").read_text())
    axes = np.array(camera["rotation_matrix"]["data"]).reshape(3, 3)
    eye = -axes.T @ camera["translation_vector"]["data"]
    views = []
    for frame in range(frames + 1):
        cosine, sine = math.cos(frame * RADIANS_A_FRAME), math.sin(frame * RADIANS_A_FRAME)
        turn = np.array([[cosine, 0, -sine], [0, 1, 0], [sine, 0, cosine]])
        place = eye - frame * METRES_A_FRAME * axes[0]
        views.append({"look_from": place.tolist(), "look_at": (place + turn @ axes[2]).tolist()})
    path = folder / f"{scene.stem}-path.json"
    path.write_text(json.dumps(views))
    return Race(program, scene, [*options, *ROOMY], path)


def errors_of(picture: Array, reference: Array) -> Array:
    """The relative MSE, and the same without the worst pixels."""
    errors = ((picture - reference) ** 2 / (reference**2 + DARK)).mean(axis=2, dtype=np.float64)
    return np.array([errors.mean(), errors[errors <= np.quantile(errors, 1 - TRIMMED)].mean()])


def plain_errors(race: Race, references: dict[int, Array], candidates: int, spp: float) -> Array:
    def at(count: int) -> Array:
        options = ["--spp", str(count), "--light-candidates", str(candidates)]
        errors = [errors_of(race.render(f, options), seen) for f, seen in references.items()]
        return np.array(np.mean(errors, axis=0))

    fewer = max(int(spp), 1)
    between = math.log(spp / fewer) / math.log((fewer + 1) / fewer)
    return np.array(at(fewer) ** (1 - between) * at(fewer + 1) ** between)


def measure(race: Race, modes: list[str], frames: list[int], reference_spp: int) -> Json:
    converged = ["--spp", str(reference_spp), "--seed", "1"]
    references = {frame: race.render(frame, converged) for frame in frames}
    sample_ms = race.sample_ms(frames[len(frames) // 2])
    # Error falls about as time grows, so the best of plain's settings is the same for every mode.
    costs = [
        plain_errors(race, {frames[0]: references[frames[0]]}, count, 2)[1] * ms
        for count, ms in zip(PLAIN_CANDIDATES, sample_ms, strict=True)
    ]
    best = int(np.argmin(costs))
    report: Json = {"plain": {"candidates": PLAIN_CANDIDATES[best], "sample_ms": sample_ms[best]}}
    for mode in modes:
        runs = [race.restir(frame, [f"--restir={mode}"]) for frame in frames]
        errors = [errors_of(ran[0], references[f]) for f, ran in zip(frames, runs, strict=True)]
        own, ms = np.mean(errors, axis=0), np.mean([ran[1]["render_ms"] for ran in runs])
        spp = float(ms) / sample_ms[best]
        plain = plain_errors(race, references, PLAIN_CANDIDATES[best], spp)
        report["device"] = runs[0][1]["device"]
        report[mode] = {
            "frame_ms": ms,
            "plain_spp": spp,
            "relative_mse": own[0],
            "plain_relative_mse": plain[0],
            "ratio": plain[0] / own[0],
            "trimmed_ratio": plain[1] / own[1],
        }
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", help="`lamps`, or an interior's file, such as veach-ajar.glb")
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--width", type=int, default=1920)
    parser.add_argument("--frames", type=int, nargs="+", default=[60, 80, 100])
    parser.add_argument("--modes", nargs="+", choices=["di", "gi", "pt"])
    parser.add_argument("--reference-spp", type=int, default=1024)
    args = parser.parse_args()
    lamps = args.scene == "lamps"
    options = frame_options((args.width, args.width * 9 // 16), 1 if lamps else 4)
    modes = args.modes or (["di"] if lamps else ["gi", "pt"])

    def in_folder(folder: Path) -> Json:
        scene = write_scene(folder) if lamps else Path(args.scene)
        race = begin_race(args.wavetrace, scene, options, max(args.frames), folder)
        return measure(race, modes, args.frames, args.reference_spp)

    return print_figures(in_folder, None)


if __name__ == "__main__":
    sys.exit(main())
