"""The loop that a Mitsuba user would write for a batch; bench/batch.py runs it.

Each job converts and loads its model, renders it and writes a PNG. Prints JSON.
"""

import argparse
import importlib
import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from glb import Glb, Json
from race_mitsuba import find_driver
from surface import read_surface

FOV_DEGREES = 28
DIRECTION = np.array([0.5, 0.35, 0.8])


def can_convert(path: Path) -> bool:
    try:
        glb = Glb(path)
        surfaces = [read_surface(mesh.material) for mesh in glb.triangles()]
    except (KeyError, ValueError):
        return False
    own_light = "KHR_lights_punctual" in glb.json.get("extensions", {})
    return bool(surfaces) and not own_light and not any(any(s.emission) for s in surfaces)


def render(convert: Any, path: Path, output: Path, seed: int, options: argparse.Namespace) -> None:
    """Frames the whole model under one distant light, which costs less than an environment."""
    mi = convert.mi
    glb = Glb(path)
    sun = {"type": "directional", "intensity": 3}
    glb.json.setdefault("extensions", {})["KHR_lights_punctual"] = {"lights": [sun]}
    glb.json["nodes"].append({"extensions": {"KHR_lights_punctual": {"light": 0}}})
    glb.json["scenes"][glb.json.get("scene", 0)]["nodes"].append(len(glb.json["nodes"]) - 1)
    scene = convert.load_scene(glb)
    lower, upper = np.array(scene.bbox().min), np.array(scene.bbox().max)
    centre = (lower + upper) / 2
    distance = float(np.linalg.norm(upper - centre)) / math.sin(math.radians(FOV_DEGREES / 2))
    origin = centre + distance * DIRECTION
    film = {"type": "hdrfilm", "width": options.side, "height": options.side}
    sensor = mi.load_dict(
        {
            "type": "perspective",
            "fov": FOV_DEGREES,
            "near_clip": distance / 100,
            "far_clip": distance * 100,
            "to_world": mi.ScalarTransform4f().look_at(origin.tolist(), centre.tolist(), [0, 1, 0]),
            "film": film | {"rfilter": {"type": "box"}},
        }
    )
    integrator = convert.load_integrator(255)
    picture = mi.render(scene, sensor=sensor, integrator=integrator, spp=options.spp, seed=seed)
    mi.util.write_bitmap(str(output), picture, write_async=True)


def run(options: argparse.Namespace) -> Json:
    if options.variant.startswith("cuda"):
        find_driver()
    convert: Any = importlib.import_module("convert")
    convert.mi.set_variant(options.variant)
    models: list[Path] = []
    start = time.monotonic()
    for path in filter(can_convert, options.models):
        try:
            render(convert, path, options.folder / f"cold-{len(models)}.png", 0, options)
            models.append(path)
        except (KeyError, RuntimeError) as error:
            print(f"{path.name}: {error}", file=sys.stderr)
        if time.monotonic() - start > options.seconds * 0.6:
            break
    convert.mi.Thread.wait_for_tasks()
    middle, jobs = time.monotonic(), 0
    while models and (not jobs or time.monotonic() - middle < options.seconds * 0.2):
        for path in models:
            jobs += 1
            render(convert, path, options.folder / f"warm-{jobs}.png", jobs, options)
    convert.mi.Thread.wait_for_tasks()
    return {
        "models": [str(path) for path in models],
        "cold_per_hour": 3600 * len(models) / (middle - start),
        "warm_per_hour": 3600 * jobs / (time.monotonic() - middle),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--variant", required=True)
    parser.add_argument("--side", type=int, required=True)
    parser.add_argument("--spp", type=int, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    print(json.dumps(run(parser.parse_args())))


if __name__ == "__main__":
    main()
