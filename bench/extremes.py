#!/usr/bin/env python3
"""Looks for cliffs: renders extreme scenes at a tenth of their size and at all of it, from Python.

`add` is the time that the scene takes to accept the arrays, `build` that of the first commit
without its compiler, and `sample` the GPU's for one warm sample of 1920x1080 at 4 bounces, or 64 in
glass. `read` brings the picture to an array. All are in milliseconds.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import wavetrace as wt
from wavetrace.images import Array

Step = Callable[[], object]
SQUARE = np.array([[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1]], float), [[0, 1, 2], [0, 2, 3]]
UVS = [[0, 0], [1, 0], [1, 1], [0, 1]]
random = np.random.default_rng(1)


def matte(scene: wt.Scene, **values: Any) -> wt.Material:
    return scene.add_material(**{"base_color": 0.6, "metallic": 0, "double_sided": True, **values})


def scattered(count: int, edges: Array) -> tuple[Array, Array]:
    """Triangles about random points above the floor, with their corners at `edges`."""
    centres = random.uniform([-1, 0.05, -1], [1, 0.6, 1], (count, 1, 3))
    corners = (centres + edges).reshape(-1, 3).astype("f4")
    return corners, np.arange(3 * count, dtype="u4").reshape(-1, 3)


def triangles(scene: wt.Scene, count: int) -> Step:
    side = max(round((count / 2) ** 0.5), 1) + 1
    x, z = np.meshgrid(*[np.linspace(-1, 1, side, dtype="f4")] * 2)
    points = np.stack([x, 0.1 + 0.05 * np.sin(40 * x) * np.cos(31 * z), z], -1).reshape(-1, 3)
    first = np.arange(side * side, dtype="u4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (first + np.array([0, side, 1, 1, side, side + 1], "u4")).reshape(-1, 3)[:count]
    return lambda: scene.add_instance(scene.add_mesh(points, faces), matte(scene))


def tiles(scene: wt.Scene, count: int, look: Callable[[], dict[str, Any]]) -> None:
    square, side = scene.add_mesh(*SQUARE, uvs=UVS), int(count**0.5) + 1
    for i in range(count):
        at = [2 * (i % side) / side - 1, 0.01, 2 * (i // side) / side - 1]
        scene.add_instance(square, matte(scene, **look()), transform=wt.place(at, 0.9 / side))


def materials(scene: wt.Scene, count: int) -> Step:
    return lambda: tiles(
        scene, count, lambda: {"base_color": random.random(3), "roughness": random.random()}
    )


def textures(scene: wt.Scene, count: int) -> Step:
    images = iter(random.integers(256, size=(count, 256, 256, 4), dtype="u1"))
    return lambda: tiles(
        scene, count, lambda: {"textures": {"base_color": scene.add_image(next(images))}}
    )


def lights(scene: wt.Scene, count: int) -> Step:
    mesh = scattered(count, random.normal(0, 0.1 / count**0.5, (count, 3, 3)))
    return lambda: scene.add_instance(scene.add_mesh(*mesh), matte(scene, emission=50))


def foliage(scene: wt.Scene, count: int) -> Step:
    mesh = scattered(count, random.normal(0, 0.01, (count, 3, 3)))
    uvs, leaf = random.random((3 * count, 2)), random.integers(256, size=(16, 16, 4), dtype="u1")
    green = matte(scene, alpha_mode="mask", textures={"base_color": scene.add_image(leaf)})
    return lambda: scene.add_instance(scene.add_mesh(*mesh, uvs=uvs), green)


def slivers(scene: wt.Scene, count: int) -> Step:
    along = random.normal(0, 0.25, (count, 1, 3)) * np.array([[-1], [1], [1]])
    mesh = scattered(count, along + random.normal(0, 1e-4, (count, 3, 3)))
    return lambda: scene.add_instance(scene.add_mesh(*mesh), matte(scene))


def glass(scene: wt.Scene, count: int) -> Step:
    clear = scene.add_material(metallic=0, roughness=0, transmission=1, volume=True)
    ball, side = scene.add_mesh(shape="sphere"), round(count ** (1 / 3))
    places = [
        wt.place((np.array(cell) + 0.5) / side - [0.5, 0, 0.5], 0.49 / side)
        for cell in np.ndindex(side, side, side)
    ]
    return lambda: [scene.add_instance(ball, clear, transform=place) for place in places]


CASES: dict[str, tuple[Callable[[wt.Scene, int], Step], int]] = {
    "triangle": (triangles, 10),
    "triangles": (triangles, 50_000_000),
    "materials": (materials, 10_000),
    "textures": (textures, 2_000),
    "lights": (lights, 1_000_000),
    "foliage": (foliage, 1_000_000),
    "slivers": (slivers, 100_000),
    "glass": (glass, 8_000),
    "pixel": (triangles, 10),
    "pixels": (triangles, 15360 * 8640),
}


def milliseconds(step: Step) -> float:
    start = time.perf_counter()
    step()
    return 1000 * (time.perf_counter() - start)


def measure(renderer: wt.Renderer, name: str, count: int, size: tuple[int, int]) -> str:
    scene = wt.Scene()
    scene.set_environment(1)
    scene.add_instance(scene.add_mesh(*SQUARE), matte(scene))
    scene.add_camera(transform=wt.look_at([0, 1.4, 1.8], [0, 0.1, 0]))
    if name.startswith("pixel"):
        size = max(round((count * 16 / 9) ** 0.5), 1), max(round((count * 9 / 16) ** 0.5), 1)
    add = milliseconds(CASES[name][0](scene, 10_000 if name.startswith("pixel") else count))
    bounces = 64 if name == "glass" else 4
    renderer.render(scene, size=size, spp=1, bounces=bounces)
    first = renderer.stats
    renderer.add_samples(1)
    sample = renderer.stats["render_ms"] - first["render_ms"]
    read = milliseconds(lambda: renderer.read("color"))
    times = " | ".join(f"{ms:.1f}" for ms in (add, first["build_ms"], sample, read))
    return f"| {name} | {count:,} | {times} | {first['gpu_bytes'] / 1e6:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--shrink", type=int, default=1, help="divide every size, for a quick look")
    args = parser.parse_args()
    size = max(round(1920 / args.shrink**0.5), 1), max(round(1080 / args.shrink**0.5), 1)
    print("| Case | Count | add | build | sample | read | Device MB |\n" + "|---" * 7 + "|")
    for name in args.cases or CASES:
        for part in (10, 1):
            with wt.Renderer() as renderer:
                count = max(CASES[name][1] // part // args.shrink, 1)
                print(measure(renderer, name, count, size), flush=True)


if __name__ == "__main__":
    main()
