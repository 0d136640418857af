#!/usr/bin/env python3
"""Measures instancing and motion on the scenes of city.py, and prints the figures as JSON."""

import argparse
import json
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from city import write_city
from glb import Json
from pictures import print_figures, run

FILM_BYTES_PER_PIXEL = 16


def render(program: str, scene: Path, options: list[str], name: str = "picture.png") -> Json:
    """The run's --stats, with its wall time and its memory beside the queues and the film."""
    stats = scene.with_suffix(".json")
    outputs = ["-o", str(scene.with_name(name)), "--stats", str(stats)]
    start = time.monotonic()
    run([program, "render", str(scene), *outputs, *options])
    wall_ms = 1000 * (time.monotonic() - start)
    figures: Json = json.loads(stats.read_text())
    film = figures["width"] * figures["height"] * FILM_BYTES_PER_PIXEL
    scene_mb = (figures["gpu_bytes"] - figures["queue_bytes"] - film) / 1e6
    return figures | {"wall_ms": wall_ms, "scene_mb": scene_mb}


def first_picture(program: str, scene: Path, options: list[str]) -> Json:
    figures = render(program, scene, ["--spp", "1", *options], scene.stem + ".png")
    keys = [
        "device",
        "instances",
        "triangles",
        "load_ms",
        "build_ms",
        "compile_ms",
        "wall_ms",
        "scene_mb",
    ]
    return {key: figures[key] for key in keys}


def frame_times(program: str, scene: Path, options: list[str]) -> Json:
    report = scene.with_suffix(".json")
    brief = ["--runs", "7", "--warm-up", "0.5", "--json", str(report)]
    run([program, "bench", str(scene), *brief, *options])
    rows = json.loads(report.read_text())["results"]
    return {f"{row['traversal']} {row['schedule']}": row["render_ms"] for row in rows}


def update_times(program: str, scene: Path, traversal: str, size: str, updates: int) -> Json:
    """Each sample of a blurred picture moves every instance; so do its first and last poses."""
    blur = ["--time", "5", "--shutter", "5", "--spp", str(updates), "--traversal", traversal]
    # Whole frames between the updates keep the GPU's clocks up.
    figures = render(program, scene, [*blur, "--size", size, "--bounces", "4"], "blurred.jpg")
    return {
        "top_level_ms": figures["top_level_ms"] / (updates + 2),
        "host_ms": figures["build_ms"] / (updates + 2),
        "baked_triangles": figures["baked_triangles"],
        "scene_mb": figures["scene_mb"],
    }


def measure(folder: Path, options: argparse.Namespace) -> Json:
    program, size = options.wavetrace, ["--size", options.size] if options.size else []
    city, moving, vast = (folder / f"{name}.glb" for name in ("city", "moving", "vast"))
    write_city(city)
    write_city(moving, moving=True)
    write_city(vast, 1_000_001)
    both = ["--traversal", "compute,pipeline", "--schedule", "wavefront,megakernel"]
    return {
        "city": first_picture(program, city, size),
        "city_frame_ms": frame_times(program, city, both + size),
        "moving_frame_ms": frame_times(
            program, moving, ["--time", "5", "--traversal", "compute", "--schedule", "auto", *size]
        ),
        "moving_update": {
            traversal: update_times(
                program, moving, traversal, options.size or "3840x2160", options.updates
            )
            for traversal in ("compute", "pipeline")
        },
        "vast": first_picture(program, vast, size),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--size", metavar="WxH", help="instead of the standard frame")
    parser.add_argument("--updates", type=int, default=62, help="of the moving city")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="leave scenes and pictures there"
    )
    options = parser.parse_args()
    return print_figures(lambda folder: measure(folder, options), options.keep)


if __name__ == "__main__":
    sys.exit(main())
