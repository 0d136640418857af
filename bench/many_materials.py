#!/usr/bin/env python3
"""Writes a .glb of a lit room in which several hundred objects each have their own material.

The objects are costly and textured, the walls are matte, and neighbours differ, so that the paths
of one subgroup soon need different shading code. It is the scene that sorting by material is for.
"""

import argparse
import json
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Array = NDArray[Any]

ROOM = (5.0, 3.2, 5.0)  # half its width, its height, half its depth
GRID = 18  # objects along each side of the floor
TEXTURES = 8  # of each kind
TEXTURE_SIDE = 512
FAMILIES = ["paint", "cloth", "film", "brushed", "frosted", "gem", "leaf", "layered", "plastic"]


def png(pixels: Array) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        size, check = struct.pack(">I", len(body)), struct.pack(">I", zlib.crc32(kind + body))
        return size + kind + body + check

    side = len(pixels)
    rows = np.pad(np.rint(255 * pixels).astype("u1").reshape(side, -1), ((0, 0), (1, 0)))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0))
    data = chunk(b"IDAT", zlib.compress(rows.tobytes()))
    return b"\x89PNG\r\n\x1a\n" + header + data + chunk(b"IEND", b"")


class Builder:
    """A glTF document and its one buffer."""

    def __init__(self) -> None:
        self.document: Json = {"asset": {"version": "2.0"}}
        self.binary = bytearray()

    def add(self, kind: str, item: Json) -> int:
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def view(self, data: bytes) -> int:
        start = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": len(data)})

    def accessor(self, values: Array) -> int:
        if values.ndim == 1:
            values = values.astype("<u4")
            form: Json = {"componentType": 5125, "type": "SCALAR"}
        else:
            values = values.astype("<f4")
            form = {"componentType": 5126, "type": f"VEC{values.shape[1]}"}
            form |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        view = self.view(values.tobytes())
        return self.add("accessors", {"bufferView": view, "count": len(values), **form})

    def texture(self, pixels: Array) -> Json:
        image = self.add("images", {"bufferView": self.view(png(pixels)), "mimeType": "image/png"})
        return {"index": self.add("textures", {"source": image})}

    def place(self, shape: Json, material: Json, **pose: Any) -> None:
        primitive = shape | {"material": self.add("materials", material)}
        self.add("nodes", {"mesh": self.add("meshes", {"primitives": [primitive]}), **pose})

    def write(self, path: Path) -> None:
        document = self.document
        used = {name for material in document["materials"] for name in material["extensions"]}
        document |= {"extensionsUsed": sorted(used), "buffers": [{"byteLength": len(self.binary)}]}
        document |= {"scene": 0, "scenes": [{"nodes": list(range(len(document["nodes"])))}]}
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def noise(random: np.random.Generator) -> Array:
    """Smooth, from 0 to 1, and it tiles."""
    frequencies = np.fft.fftfreq(TEXTURE_SIDE, 1 / TEXTURE_SIDE)
    weights = np.exp(-np.hypot(*np.meshgrid(frequencies, frequencies)) / random.uniform(2, 8))
    field = np.fft.ifft2(np.fft.fft2(random.normal(size=weights.shape)) * weights).real
    scaled: Array = (field - field.min()) / np.ptp(field)
    return scaled


def make_textures(builder: Builder, random: np.random.Generator) -> dict[str, list[Json]]:
    def channels(low: float) -> Array:
        return low + (1 - low) * np.dstack([noise(random) for _ in range(4)])

    def normals() -> Array:
        height = 20 * noise(random)
        vectors = np.dstack([*np.gradient(height), np.ones_like(height)])
        vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
        return np.dstack([vectors / 2 + 0.5, np.ones_like(height)])

    return {
        "color": [builder.texture(channels(0.7)) for _ in range(TEXTURES)],
        "data": [builder.texture(channels(0.4)) for _ in range(TEXTURES)],
        "normal": [builder.texture(normals()) for _ in range(TEXTURES)],
    }


def surface(builder: Builder, points: Array, normals: Array) -> Json:
    """A primitive over a grid of points, whose front is towards (next column) x (next row)."""
    rows, columns = points.shape[:2]
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()
    corners = first[:, None] + [0, 1, columns + 1, 0, columns + 1, columns]
    uvs = np.dstack(np.meshgrid(np.linspace(0, 2, columns), np.linspace(0, 1, rows)))
    streams = {"POSITION": points, "NORMAL": normals, "TEXCOORD_0": uvs}
    attributes = {k: builder.accessor(v.reshape(rows * columns, -1)) for k, v in streams.items()}
    return {"attributes": attributes, "indices": builder.accessor(corners.ravel())}


def lathe(builder: Builder, radius: float, tube: float) -> Json:
    """A ring about +Y, or a ball if `radius` is 0."""
    reach = np.pi if radius else np.pi / 2
    around, up = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(-reach, reach, 13))
    outward = np.dstack([np.sin(around), 0 * around, np.cos(around)])
    normals = outward * np.cos(up)[..., None] + np.sin(up)[..., None] * [0, 1, 0]
    return surface(builder, radius * outward + tube * normals, normals)


def panel(builder: Builder, center: Array, across: Array, up: Array) -> Json:
    points = np.array([[center + x * across + y * up for x in (-1, 1)] for y in (-1, 1)])
    normal = np.cross(across, up)
    return surface(builder, points, np.broadcast_to(normal / np.linalg.norm(normal), points.shape))


def material(base: Json, **extensions: Json) -> Json:
    named = {f"KHR_materials_{name}": value for name, value in extensions.items()}
    return {"pbrMetallicRoughness": {"metallicFactor": 0} | base, "extensions": named}


def costly(family: str, textures: dict[str, list[Json]], random: np.random.Generator) -> Json:
    def pick(kind: str) -> Json:
        return textures[kind][random.integers(TEXTURES)]

    def color(low: float) -> list[float]:
        return [random.uniform(low, 1) for _ in range(3)]

    def textured(name: str, kind: str, factor: Any) -> Json:
        return {f"{name}Factor": factor, f"{name}Texture": pick(kind)}

    glassy = family in ("frosted", "gem")
    base = textured("baseColor", "color", [*color(0.9 if glassy else 0.35), 1])
    base["metallicRoughnessTexture"] = pick("data")
    base["roughnessFactor"] = 0 if family == "gem" else random.uniform(0.2, 0.7)
    base["metallicFactor"] = int(family in ("paint", "film", "brushed", "layered"))
    coat = textured("clearcoat", "data", 1) | textured("clearcoatRoughness", "data", 0.15)
    coat["clearcoatNormalTexture"] = pick("normal")
    sheen = textured("sheenColor", "color", color(0.3)) | textured("sheenRoughness", "data", 0.6)
    film = textured("iridescence", "data", 1) | {"iridescenceThicknessTexture": pick("data")}
    film["iridescenceThicknessMaximum"] = random.uniform(400, 900)
    grain = {"anisotropyStrength": 0.8, "anisotropyTexture": pick("data")}
    volume = {"thicknessFactor": 1, "attenuationDistance": 0.5, "attenuationColor": color(0.5)}
    glass = {"transmission": {"transmissionFactor": 1}, "volume": volume}
    glass["ior"] = {"ior": random.uniform(1.4, 2)}
    families: dict[str, Json] = {
        "paint": {"clearcoat": coat},
        "cloth": {"sheen": sheen},
        "film": {"iridescence": film},
        "brushed": {"anisotropy": grain},
        "frosted": glass,
        "gem": glass | {"dispersion": {"dispersion": 1}},
        "leaf": {"diffuse_transmission": textured("diffuseTransmission", "data", 0.6)},
        "layered": {"clearcoat": coat, "sheen": sheen, "iridescence": film, "anisotropy": grain},
        "plastic": {"specular": textured("specularColor", "color", color(0.5))},
    }
    return material(base, **families[family]) | {"name": family, "normalTexture": pick("normal")}


def add_room(builder: Builder) -> None:
    def matte(color: list[float], **extensions: Json) -> Json:
        base = {"baseColorFactor": [*color, 1]}
        return material(base, specular={"specularFactor": 0}, **extensions)

    halves = np.diag([ROOM[0], ROOM[1] / 2, ROOM[2]])
    for axis in range(3):
        for side in (-1, 1):
            center = halves[1] - side * halves[axis]
            wall = panel(builder, center, side * halves[axis - 2], halves[axis - 1])
            builder.place(wall, matte([0.7, 0.7 - 0.1 * axis, 0.6 + 0.1 * side]))
    lamp = matte([0, 0, 0], emissive_strength={"emissiveStrength": 16})
    for x, z in [(-2.5, -2.5), (2.5, -2.5), (-2.5, 2.5), (2.5, 2.5)]:
        center = np.array([x, ROOM[1] - 0.01, z])
        shape = panel(builder, center, np.array([0.6, 0, 0]), np.array([0, 0, 0.6]))
        builder.place(shape, lamp | {"emissiveFactor": [1, 0.95, 0.9]})
    half_pitch = np.radians(-30) / 2
    lens = {"yfov": np.radians(45), "aspectRatio": 16 / 9, "znear": 0.01}
    camera = builder.add("cameras", {"type": "perspective", "perspective": lens})
    turn = [np.sin(half_pitch), 0, 0, np.cos(half_pitch)]
    builder.add("nodes", {"camera": camera, "translation": [0, 2.8, 4.9], "rotation": turn})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the .glb file to write")
    output = parser.parse_args().output
    builder, random = Builder(), np.random.default_rng(1)
    add_room(builder)
    textures = make_textures(builder, random)
    shapes = [lathe(builder, 0, 1), lathe(builder, 0.65, 0.35)]
    pitch = 2 * ROOM[0] / GRID
    for row, column in np.ndindex(GRID, GRID):
        size, turn = pitch * random.uniform(0.4, 0.49), random.normal(size=4)
        x, z = (np.array([column, row]) + 0.5) * pitch - ROOM[0]
        builder.place(
            shapes[random.integers(len(shapes))],
            costly(FAMILIES[random.integers(len(FAMILIES))], textures, random),
            translation=[x, size + random.uniform(0, 0.6), z],
            rotation=(turn / np.linalg.norm(turn)).tolist(),
            scale=[size] * 3,
        )
    builder.write(output)


if __name__ == "__main__":
    main()
