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
from concurrent.futures import ThreadPoolExecutor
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
PLAIN_CANDIDATES = (1, 4, 8)
PLAIN_SAMPLES = (1, 2, 4)


@dataclass
class Race:
    program: str
    scene: Path
    options: list[str]
    path: Path

    def render(self, frames: list[int], options: list[str]) -> list[Array]:
        """Each of those frames by itself."""
        views = json.loads(self.path.read_text())
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "path.json")
            path.write_text(json.dumps([views[frame] for frame in frames]))
            command = [self.program, "render", str(self.scene), "-o", f"{folder}/####.pfm"]
            run([*command, *self.options, "--camera-path", str(path), *options])
            return [read_pfm(Path(folder, f"{index:04}.pfm")) for index in range(len(frames))]

    def restir(self, frame: int, mode: str) -> tuple[Array, Json]:
        """The frame, after all those before it, and its statistics."""
        with tempfile.TemporaryDirectory() as folder:
            stats = Path(folder, "stats.json")
            command = [self.program, "render", str(self.scene), "-o", f"{folder}/####.pfm"]
            command += ["--camera-path", str(self.path), "--frames", f"{frame}:{frame}"]
            command += [f"--restir={mode}", "--spp", "1", "--warm-up", str(frame)]
            run([*command, *self.options, "--stats", str(stats)])
            return read_pfm(Path(folder, f"{frame:04}.pfm")), json.loads(stats.read_text())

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


def measure_errors(race: Race, modes: list[str], frames: list[int], reference_spp: int) -> Json:
    """The means over the frames: for each mode, and for each of plain's settings and counts."""
    with ThreadPoolExecutor(6) as pool:
        references = pool.submit(race.render, frames, ["--spp", str(reference_spp), "--seed", "1"])

        def judge(pictures: list[Array]) -> list[float]:
            pairs = zip(pictures, references.result(), strict=True)
            return [float(mean) for mean in np.mean([errors_of(*pair) for pair in pairs], axis=0)]

        def reused(mode: str) -> list[float]:
            return judge([race.restir(frame, mode)[0] for frame in frames])

        def plain(candidates: int) -> list[list[float]]:
            choice = ["--light-candidates", str(candidates), "--spp"]
            return [judge(race.render(frames, [*choice, str(spp)])) for spp in PLAIN_SAMPLES]

        own = {mode: pool.submit(reused, mode) for mode in modes}
        rivals = list(pool.map(plain, PLAIN_CANDIDATES))
        return {mode: work.result() for mode, work in own.items()} | {"plain": rivals}


def plain_error(errors: list[float], spp: float) -> float:
    """Between the counts that were measured, and inversely with the count beyond them."""
    within = min(max(spp, PLAIN_SAMPLES[0]), PLAIN_SAMPLES[-1])
    return (
        math.exp(np.interp(math.log(within), np.log(PLAIN_SAMPLES), np.log(errors))) * within / spp
    )


def compare(race: Race, errors: Json, modes: list[str], frame: int) -> Json:
    sample_ms = race.sample_ms(frame)
    report: Json = {}
    for mode in modes:
        stats = race.restir(frame, mode)[1]
        counts = [stats["render_ms"] / ms for ms in sample_ms]
        plain = np.array(
            [
                [plain_error([pair[kind] for pair in measured], spp) for kind in (0, 1)]
                for measured, spp in zip(errors["plain"], counts, strict=True)
            ]
        )
        best = int(plain[:, 0].argmin())
        report["device"] = stats["device"]
        report[mode] = {
            "frame_ms": stats["render_ms"],
            "relative_mse": errors[mode][0],
            "plain": {"light_candidates": PLAIN_CANDIDATES[best], "spp": counts[best]},
            "plain_relative_mse": plain[best, 0],
            "ratio": plain[best, 0] / errors[mode][0],
            "trimmed_ratio": plain[:, 1].min() / errors[mode][1],
        }
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", help="`lamps`, or an interior's file, such as veach-ajar.glb")
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--frames", type=int, nargs="+", default=[60, 80, 100])
    parser.add_argument("--modes", nargs="+", choices=["di", "gi", "pt"])
    parser.add_argument("--reference-spp", type=int, default=1024)
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the errors there; a later run only times"
    )
    args = parser.parse_args()
    lamps = args.scene == "lamps"
    options = frame_options((args.width, args.width * 9 // 16), 1 if lamps else 4)
    modes = args.modes or (["di"] if lamps else ["gi", "pt"])

    def in_folder(folder: Path) -> Json:
        scene = write_scene(folder) if lamps else Path(args.scene)
        race = begin_race(args.wavetrace, scene, options, max(args.frames), folder)
        kept = folder / f"{scene.stem}-errors.json"
        if not kept.exists():
            kept.write_text(
                json.dumps(measure_errors(race, modes, args.frames, args.reference_spp))
            )
        return compare(
            race, json.loads(kept.read_text()), modes, args.frames[len(args.frames) // 2]
        )

    return print_figures(in_folder, args.keep)


if __name__ == "__main__":
    sys.exit(main())
