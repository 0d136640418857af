#!/usr/bin/env python3
"""Writes scenes of long, thin triangles as .glb files, for `wavetrace bench` and bench_tree."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from city import Document, facing
from glb import Array

Random = np.random.Generator


def scatter(random: Random, count: int) -> Array:
    return random.uniform([-1, 0.05, -1], [1, 0.6, 1], (count, 1, 3))


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def circles(axes: Array, sides: int) -> Array:
    """For each of `axes`, a closed ring of unit vectors at right angles to it."""
    u = unit(np.cross(axes, [0.3, 0.5, 0.8]))
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None] % (2 * np.pi)
    rings: Array = u * np.cos(angles) + np.cross(unit(axes), u) * np.sin(angles)
    return rings


def strips(left: Array, right: Array) -> Array:
    """The triangles between pairs of lines of points."""
    a, b, c, d = left[:, :-1], left[:, 1:], right[:, 1:], right[:, :-1]
    return np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, 3)


def tubes(starts: Array, ends: Array, radius: float, sides: int) -> Array:
    rings = radius * circles(ends - starts, sides)
    return strips(starts + rings, ends + rings)


def slivers(random: Random, count: int) -> Array:
    """Needles in every direction, each a third as long as the scene."""
    along = random.normal(0, 0.25, (count, 1, 3)) * np.array([[-1], [1], [1]])
    corners: Array = scatter(random, count) + along + random.normal(0, 1e-4, (count, 3, 3))
    return corners


def cables(random: Random, count: int) -> Array:
    """Straight wires of six sides, strung across the scene."""
    return tubes(scatter(random, count // 12), scatter(random, count // 12), 3e-4, 6)


def hair(random: Random, count: int) -> Array:
    """Translucent cards of three segments, which grow from a ball and droop."""
    out = unit(random.normal(0, 1, (count // 6, 1, 3)))
    steps = np.linspace(0, 1, 4)[:, None]
    lean = 0.5 * out + random.normal(0, 0.1, out.shape)
    spine = [0, 0.5, 0] + 0.2 * out + lean * steps - np.array([0, 0.25, 0]) * steps**2
    side = 5e-4 * unit(np.cross(out, random.normal(0, 1, out.shape)))
    return strips(spine - side, spine + side)


def fans(random: Random, count: int) -> Array:
    """Tilted discs of 2,000 sides, each divided from one point of its rim as CAD programs do."""
    discs = max(count // 2000, 1)
    rims = scatter(random, discs) + 0.25 * circles(random.normal(0, 1, (discs, 1, 3)), 2002)
    hubs = np.broadcast_to(rims[:, :1], rims[:, 1:-2].shape)
    return np.stack([hubs, rims[:, 1:-2], rims[:, 2:-1]], 2).reshape(-1, 3, 3)


def pipes(random: Random, count: int) -> Array:
    """Diagonal tubes of 128 sides with no rings between their ends."""
    starts = scatter(random, max(count // 256, 1))
    return tubes(starts, starts + random.choice([-0.4, 0.4], starts.shape), 0.015, 128)


SCENES: dict[str, Callable[[Random, int], Array]] = {
    shape.__name__: shape for shape in (slivers, cables, hair, fans, pipes)
}


def write_scene(path: Path, name: str, count: int) -> None:
    document = Document()
    corners = SCENES[name](np.random.default_rng(1), count).reshape(-1, 3)
    floor = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)], float)
    for shape in (corners, np.arange(len(corners))), (floor, np.array([0, 1, 2, 0, 2, 3])):
        document.add("nodes", {"mesh": document.mesh(shape, np.full(3, 0.6), 1)})
    if name == "hair":
        document.json["materials"][0]["alphaMode"] = "BLEND"
        document.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.5
    lens = {"yfov": np.radians(45), "aspectRatio": 16 / 9, "znear": 0.01}
    camera = document.add("cameras", {"type": "perspective", "perspective": lens})
    view = {"translation": [0, 1.4, 1.8], "rotation": facing(0, -36)}
    document.add("nodes", {"camera": camera, **view})
    document.add_sun()
    document.write(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="SCENE", help=", ".join(SCENES))
    parser.add_argument("--triangles", type=int, default=100_000)
    options = parser.parse_args()
    if unknown := set(options.names) - set(SCENES):
        parser.error(f"no such scene: {', '.join(sorted(unknown))}")
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.names or SCENES:
        write_scene(options.folder / f"{name}.glb", name, options.triangles)


if __name__ == "__main__":
    main()
