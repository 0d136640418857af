#!/usr/bin/env python3
"""Writes a lit city of instanced towers, trees and cars, with a camera, as a .glb file.

The default has 40,001 instances and about 49 million instanced triangles. With --instances 1000001
it has 1.2 billion.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import CHUNK, HEADER, Array, Json

LOT = 14.0  # metres between neighbours
TOWERS, TREES, CARS = 10, 4, 2
GROUPS = 8  # of one prototype's instances, which move together
FLOAT, UNSIGNED_INT = 5126, 5125


def surface(points: Array) -> tuple[Array, Array]:
    """The positions and indices of a tube, from its rings of points, bottom first."""
    rings, around = points.shape[:2]
    here = np.arange((rings - 1) * around)
    beside = here - here % around + (here + 1) % around
    quads = [here, here + around, beside + around, here, beside + around, beside]
    return points.reshape(-1, 3), np.stack(quads, 1).ravel()


def lathe(radii: Array, heights: Array, outline: Array) -> Array:
    """Rings of points; `outline` scales the radius at each angle."""
    angles = np.linspace(0, 2 * np.pi, len(outline), endpoint=False)
    reach = radii[:, None] * outline
    rise = np.broadcast_to(heights[:, None], reach.shape)
    return np.stack([reach * np.cos(angles), rise, reach * np.sin(angles)], 2)


def squarish(around: int, power: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, around, endpoint=False)
    outline: Array = (abs(np.cos(angles)) ** power + abs(np.sin(angles)) ** power) ** (-1 / power)
    return outline


def tower(random: np.random.Generator) -> Array:
    """Ten storeys with ledges, and a roof: 1,280 triangles."""
    storeys = np.repeat(np.arange(10), 4)
    heights = (storeys + np.tile([0, 0.75, 0.75, 1], 10)) * random.uniform(1.2, 3.5)
    radii = (4.2 - storeys // 3 * random.uniform(0, 0.7)) * np.tile([1, 1, 1.1, 1.1], 10)
    outline = squarish(16, random.choice([2, 4, 20]))
    return lathe(np.append(radii, 0), np.append(heights, heights[-1] + 0.5), outline)


def tree(random: np.random.Generator) -> Array:
    """A trunk and a rough crown: 1,200 triangles."""
    polar = np.linspace(0.15, np.pi, 30)
    points = lathe(
        np.append(0.4, 3 * np.sin(polar)), np.append(0, 6 - 3.5 * np.cos(polar)), np.ones(20)
    )
    points[2:-1] += random.normal(0, 0.15, points[2:-1].shape)
    return points


def car(random: np.random.Generator) -> Array:
    """A rounded body: 1,008 triangles."""
    polar = np.linspace(0, np.pi, 22)
    points = lathe(np.sqrt(abs(np.sin(polar))), 0.8 - 0.7 * np.cos(polar), squarish(24, 4))
    stretched: Array = points * (random.uniform(2, 2.6), 1, 0.9)
    return stretched


class Document:
    """A glTF document and its one buffer."""

    def __init__(self) -> None:
        self.json: Json = {"asset": {"version": "2.0"}}
        self.binary = bytearray()

    def add(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def accessor(self, values: Array) -> int:
        whole = values.dtype.kind == "i"
        data = values.astype("<u4" if whole else "<f4").reshape(len(values), -1)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": data.nbytes}
        self.binary += data.tobytes()
        accessor: dict[str, Any] = {
            "bufferView": self.add("bufferViews", view),
            "componentType": UNSIGNED_INT if whole else FLOAT,
            "type": "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}",
            "count": len(values),
        }
        return self.add(
            "accessors", accessor | {"min": data.min(0).tolist(), "max": data.max(0).tolist()}
        )

    def mesh(self, shape: tuple[Array, Array], color: Array, roughness: float) -> int:
        look = {"baseColorFactor": [*color, 1], "metallicFactor": 0, "roughnessFactor": roughness}
        primitive = {
            "attributes": {"POSITION": self.accessor(shape[0])},
            "indices": self.accessor(shape[1]),
            "material": self.add("materials", {"pbrMetallicRoughness": look, "doubleSided": True}),
        }
        return self.add("meshes", {"primitives": [primitive]})

    def add_sun(self) -> None:
        sun = {"KHR_lights_punctual": {"light": 0}}
        self.add("nodes", {"extensions": sun, "rotation": facing(100, -50)})
        lights = [{"type": "directional", "intensity": 3, "color": [1, 0.95, 0.85]}]
        self.json["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
        self.json["extensionsUsed"] = ["KHR_lights_punctual"]

    def write(self, path: Path) -> None:
        self.json["buffers"] = [{"byteLength": len(self.binary)}]
        self.json["scenes"] = [{"nodes": list(range(len(self.json["nodes"])))}]
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        body = CHUNK.pack(len(text), b"JSON") + text + CHUNK.pack(len(self.binary), b"BIN\0")
        with path.open("wb") as file:
            file.write(HEADER.pack(b"glTF", 2, HEADER.size + len(body) + len(self.binary)) + body)
            file.write(self.binary)


def facing(yaw_degrees: float, pitch_degrees: float) -> list[float]:
    """The quaternion that pitches about X and then turns about Y."""
    y, x = np.radians(yaw_degrees) / 2, np.radians(pitch_degrees) / 2
    return [
        np.cos(y) * np.sin(x),
        np.sin(y) * np.cos(x),
        -np.sin(y) * np.sin(x),
        np.cos(y) * np.cos(x),
    ]


def add_lots(document: Document, count: int, side: int, random: np.random.Generator) -> None:
    shapes = [tower] * TOWERS + [tree] * TREES + [car] * CARS
    tints = {tower: (0.7, 0.65, 0.6), tree: (0.15, 0.4, 0.1), car: (0.7, 0.1, 0.1)}
    lots = random.permutation(count)
    for index, shape in enumerate(shapes):
        color = random.uniform(0.6, 1, 3) ** 0.5 * tints[shape]
        mesh = document.mesh(surface(shape(random)), color, 0.3 if shape is car else 0.8)
        for group in range(GROUPS):
            own = lots[index * GROUPS + group :: len(shapes) * GROUPS]
            if not len(own):
                continue
            zero, turn = np.zeros(len(own)), random.uniform(0, np.pi, len(own))
            places = np.stack([own % side + 0.5 - side / 2, zero, own // side + 0.5 - side / 2], 1)
            attributes = {
                "TRANSLATION": places * LOT,
                "ROTATION": np.stack([zero, np.sin(turn), zero, np.cos(turn)], 1),
                "SCALE": random.uniform((0.8, 0.6, 0.8), (1.1, 1.6, 1.1), (len(own), 3)),
            }
            accessors = {name: document.accessor(values) for name, values in attributes.items()}
            instancing = {"EXT_mesh_gpu_instancing": {"attributes": accessors}}
            document.add("nodes", {"mesh": mesh, "extensions": instancing})


def animate(document: Document, random: np.random.Generator) -> None:
    """Slides each node that there is its own way, for ten seconds."""
    times = document.accessor(np.array([0.0, 10.0]))
    samplers, channels = [], []
    for node in range(len(document.json["nodes"])):
        ends = random.uniform(-LOT, LOT, (2, 3)) * [(0, 0, 0), (1, 0, 1)]
        samplers.append({"input": times, "output": document.accessor(ends)})
        channels.append({"sampler": node, "target": {"node": node, "path": "translation"}})
    document.add("animations", {"samplers": samplers, "channels": channels})


def write_city(path: Path, instances: int = 40_001, moving: bool = False) -> None:
    random = np.random.default_rng(1)
    document = Document()
    side = int(np.ceil(np.sqrt(instances - 1)))
    half = side * LOT / 2
    add_lots(document, instances - 1, side, random)
    corners = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]) * (half + 2 * LOT)
    ground = document.mesh((corners, np.array([0, 1, 2, 0, 2, 3])), np.full(3, 0.3), 1)
    document.add("nodes", {"mesh": ground})
    if moving:
        animate(document, random)

    lens = {"yfov": np.radians(45), "aspectRatio": 16 / 9, "znear": 0.1}
    camera = document.add("cameras", {"type": "perspective", "perspective": lens})
    view = {"translation": [0.7 * half, 40 + half / 8, 0.7 * half], "rotation": facing(40, -25)}
    document.add("nodes", {"camera": camera, **view})
    document.add_sun()
    document.json["extensionsUsed"].append("EXT_mesh_gpu_instancing")
    document.write(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, metavar="FILE.glb")
    parser.add_argument("--instances", type=int, default=40_001, help="the ground is one of them")
    parser.add_argument("--moving", action="store_true", help="animate every instance")
    options = parser.parse_args()
    if options.instances < 2:
        parser.error("--instances must be 2 or more")
    try:
        write_city(options.output, options.instances, options.moving)
    except OSError as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
