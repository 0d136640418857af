#!/usr/bin/env python3
"""Measures how closely `wavetrace fit` recovers five random materials from three views.

Each trial draws true values and a wrong start for four objects and their floor, beside an object
that is hidden, and fits with the default options. The trials take turns among the lightings.
"""

import argparse
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Array, Json
from many_materials import Builder, lathe, material, panel
from pictures import print_figures, run

NAMES = ["floor", "a", "b", "c", "d"]
LIGHTINGS = ["studio", "lamps", "points", "room"]
EYES = [(0, 3.2, 4.2), (4.2, 2.2, -2), (-4, 1.8, -2.4)]
LAMPS = [(2, 4, 2), (-3, 3.5, 1), (0, 3, -4)]


def draw(random: np.random.Generator) -> Json:
    """The five materials' values, as overrides."""
    return {
        name: {
            "base_color": random.uniform(0.1, 0.9, 3).tolist(),
            "roughness": random.uniform(0.15, 0.85),
            "metallic": float(random.choice([0, 1, random.uniform()])),
        }
        for name in NAMES
    }


def facing_origin(place: Array) -> Array:
    """The columns of a frame at `place` whose -Z axis points at the origin."""
    z = place / np.linalg.norm(place)
    x = np.cross([0, 1, 0], z)
    x /= np.linalg.norm(x)
    return np.vstack([np.column_stack([x, np.cross(z, x), z, place]), [0, 0, 0, 1]]).T


def add_lights(builder: Builder, lighting: str) -> None:
    if lighting == "points":
        lights = [{"type": "point", "intensity": 30}]
        builder.document["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
        for place in LAMPS:
            light = {"KHR_lights_punctual": {"light": 0}}
            builder.add("nodes", {"translation": place, "extensions": light})
    for place in LAMPS if lighting in ("lamps", "room") else []:
        x, y, _, center = facing_origin(np.array(place, float))[:, :3]
        lamp = material(
            {"baseColorFactor": [0, 0, 0, 1]}, emissive_strength={"emissiveStrength": 20}
        )
        builder.place(
            panel(builder, center, -0.6 * x, 0.6 * y), lamp | {"emissiveFactor": [1, 1, 1]}
        )
    if lighting == "room":
        wall = material({"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0})
        builder.place(lathe(builder, 0, 8), wall | {"doubleSided": True})


def write_scene(path: Path, lighting: str) -> None:
    builder = Builder()
    builder.place(lathe(builder, 0, 2), material({}))
    builder.document["nodes"][0]["extensions"] = {"KHR_node_visibility": {"visible": False}}
    floor = panel(builder, np.zeros(3), np.array([3, 0, 0]), np.array([0, 0, -3]))
    builder.place(floor, material({}) | {"name": NAMES[0]})
    for name, (x, z) in zip(NAMES[1:], [(1, 1), (-1, 1), (1, -1), (-1, -1)], strict=True):
        builder.place(
            lathe(builder, 0, 0.75), material({}) | {"name": name}, translation=[x, 0.75, z]
        )
    for eye in EYES:
        lens = {"type": "perspective", "perspective": {"yfov": 0.75, "znear": 0.1}}
        matrix = facing_origin(np.array(eye, float)).ravel().tolist()
        builder.add("nodes", {"camera": builder.add("cameras", lens), "matrix": matrix})
    add_lights(builder, lighting)
    builder.write(path)


def trial(number: int, folder: Path, options: argparse.Namespace) -> Json:
    lighting = options.lightings[number % len(options.lightings)]
    random = np.random.default_rng(number)
    truth, stem = draw(random), folder / f"trial{number}"
    for name, values in (("truth", truth), ("start", draw(random))):
        Path(f"{stem}.{name}.json").write_text(json.dumps({"materials": values}))
    scene = str(folder / f"{lighting}.glb")
    command = [options.wavetrace, "fit", scene, "--overrides", f"{stem}.start.json"]
    for view in range(len(EYES)):
        target = f"{stem}.{view}.{options.format}"
        render = [options.wavetrace, "render", scene, "--overrides", f"{stem}.truth.json"]
        render += ["--camera", str(view), "--size", options.size, "--spp", str(options.spp)]
        run([*render, "-o", target])
        command += ["--view", f"{view}={target}"]
    command += [word for name in NAMES for word in ("--material", name)]
    start = time.monotonic()
    run([*command, "-o", f"{stem}.fit.json"])
    seconds = time.monotonic() - start
    found = json.loads(Path(f"{stem}.fit.json").read_text())["materials"]
    error, worst = max(
        (float(np.abs(np.subtract(found[name][key], value)).max()), f"{name} {key}")
        for name, values in truth.items()
        for key, value in values.items()
    )
    print(f"{number} {lighting}: {worst} is off by {error:.4f}; {seconds:.1f} s", file=sys.stderr)
    return {"error": error, "seconds": seconds}


def measure(folder: Path, options: argparse.Namespace) -> Json:
    for lighting in options.lightings:
        write_scene(folder / f"{lighting}.glb", lighting)
    with ThreadPoolExecutor(options.jobs) as pool:
        trials = list(pool.map(lambda n: trial(n, folder, options), range(options.trials)))
    errors = [result["error"] for result in trials]
    return {
        "within_0.02": f"{sum(error <= 0.02 for error in errors)} of {len(errors)}",
        "median_of_worst_errors": float(np.median(errors)),
        "worst_error": max(errors),
        "median_seconds": float(np.median([result["seconds"] for result in trials])),
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--wavetrace", default="build/bin/wavetrace", help="the program")
    add("--trials", type=int, default=12, help="each has a seed of its own")
    add("--lightings", nargs="+", choices=LIGHTINGS, default=LIGHTINGS, help="of the scene")
    add("--size", default="256x256", help="of the targets")
    add("--spp", type=int, default=256, help="in the targets")
    add("--format", default="exr", choices=["exr", "pfm", "png", "jpg"], help="of the targets")
    add("--jobs", type=int, default=1, help="trials at once")
    add("--keep", type=Path, help="a folder for the scenes, pictures and results")
    options = parser.parse_args()
    return print_figures(lambda folder: measure(folder, options), options.keep)


if __name__ == "__main__":
    sys.exit(main())
