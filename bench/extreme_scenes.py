"""Scenes that each take one thing to an extreme, written as GLB files."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from many_materials import Array, Builder, Json, lathe, material, panel, png

Random = np.random.Generator
GLASS = material(
    {"roughnessFactor": 0}, transmission={"transmissionFactor": 1}, volume={"thicknessFactor": 1}
)
PICTURES = 50  # the textures are copies of so many, since encoding is slow


def matte(base: Json | None = None, **extensions: Json) -> Json:
    look = {"baseColorFactor": [0.6, 0.6, 0.6, 1]} | (base or {})
    return material(look, **extensions) | {"doubleSided": True}


def square(builder: Builder) -> Json:
    return panel(builder, np.zeros(3), np.array([1, 0, 0]), np.array([0, 0, -1]))


def scattered(builder: Builder, edges: Array, random: Random) -> Json:
    """Triangles about random points above the floor, with their corners at `edges`."""
    centres = random.uniform([-1, 0.05, -1], [1, 0.6, 1], (len(edges), 1, 3))
    return {"attributes": {"POSITION": builder.accessor((centres + edges).reshape(-1, 3))}}


def triangles(builder: Builder, count: int, _: Random) -> None:
    side = max(round((count / 2) ** 0.5), 1) + 1
    x, z = np.meshgrid(*[np.linspace(-1, 1, side, dtype="f4")] * 2)
    points = np.stack([x, 0.1 + 0.05 * np.sin(40 * x) * np.cos(31 * z), z], -1).reshape(-1, 3)
    first = np.arange(side * side, dtype="u4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    corners = (first + np.array([0, side, 1, 1, side, side + 1], "u4")).ravel()[: 3 * count]
    attributes = {"POSITION": builder.accessor(points)}
    builder.place({"attributes": attributes, "indices": builder.accessor(corners)}, matte())


def tiles(builder: Builder, looks: list[Json]) -> None:
    shape, side = square(builder), int(len(looks) ** 0.5) + 1
    for i, look in enumerate(looks):
        at = [2 * (i % side) / side - 1, 0.01, 2 * (i // side) / side - 1]
        builder.place(shape, matte(look), translation=at, scale=[0.9 / side] * 3)


def materials(builder: Builder, count: int, random: Random) -> None:
    values = random.random((count, 4)).tolist()
    tiles(builder, [{"baseColorFactor": [*v[:3], 1], "roughnessFactor": v[3]} for v in values])


def textures(builder: Builder, count: int, random: Random) -> None:
    def noise() -> bytes:
        return png(random.uniform(0, 0.9, 4) + random.uniform(0, 0.1, (256, 256, 4)))

    files, looks = [noise() for _ in range(min(count, PICTURES))], []
    for i in range(count):
        view = builder.view(files[i % PICTURES])
        image = builder.add("images", {"bufferView": view, "mimeType": "image/png"})
        looks.append({"baseColorTexture": {"index": builder.add("textures", {"source": image})}})
    tiles(builder, looks)


def lights(builder: Builder, count: int, random: Random) -> None:
    shape = scattered(builder, random.normal(0, 0.1 / count**0.5, (count, 3, 3)), random)
    lamp = matte(emissive_strength={"emissiveStrength": 50}) | {"emissiveFactor": [1, 1, 1]}
    builder.place(shape, lamp)


def foliage(builder: Builder, count: int, random: Random) -> None:
    shape = scattered(builder, random.normal(0, 0.01, (count, 3, 3)), random)
    shape["attributes"]["TEXCOORD_0"] = builder.accessor(random.random((3 * count, 2)))
    leaf = matte({"baseColorTexture": builder.texture(random.random((16, 16, 4)))})
    builder.place(shape, leaf | {"alphaMode": "MASK"})


def slivers(builder: Builder, count: int, random: Random) -> None:
    along = random.normal(0, 0.25, (count, 1, 3)) * np.array([[-1], [1], [1]])
    edges = along + random.normal(0, 1e-4, (count, 3, 3))
    builder.place(scattered(builder, edges, random), matte())


def glass(builder: Builder, count: int, _: Random) -> None:
    primitive = lathe(builder, 0, 1) | {"material": builder.add("materials", GLASS)}
    ball, side = builder.add("meshes", {"primitives": [primitive]}), round(count ** (1 / 3))
    for cell in np.ndindex(side, side, side):
        at = (np.array(cell) + 0.5) / side - [0.5, 0, 0.5]
        builder.add("nodes", {"mesh": ball, "translation": at.tolist(), "scale": [0.49 / side] * 3})


def stage(builder: Builder, count: int, random: Random) -> None:
    """Something for every feature: terrain, a glass ball that moves, and a point light."""
    triangles(builder, count, random)
    builder.place(lathe(builder, 0, 0.2), GLASS, translation=[0, 0.4, 0])
    times = builder.view(np.array([0, 1], "<f4").tobytes())
    keys = {"bufferView": times, "count": 2, "componentType": 5126, "type": "SCALAR"}
    sampler = {
        "input": builder.add("accessors", keys | {"min": [0], "max": [1]}),
        "output": builder.accessor(np.array([[0, 0.4, 0], [0.6, 0.4, 0]])),
    }
    target = {"node": len(builder.document["nodes"]) - 1, "path": "translation"}
    channels = [{"sampler": 0, "target": target}]
    builder.add("animations", {"samplers": [sampler], "channels": channels})
    builder.document["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    lamp = {"KHR_lights_punctual": {"light": 0}}
    builder.add("nodes", {"translation": [0.3, 1, 0], "extensions": lamp})


GENERATORS: dict[str, Callable[[Builder, int, Random], None]] = {
    make.__name__: make
    for make in (triangles, materials, textures, lights, foliage, slivers, glass, stage)
}


def write(path: Path, name: str, count: int) -> None:
    """The floor is the first material."""
    builder = Builder()
    builder.place(square(builder), matte())
    GENERATORS[name](builder, count, np.random.default_rng(1))
    lens = {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.01}}
    pose = {"translation": [0, 1.4, 1.8], "rotation": [-0.308, 0, 0, 0.9514]}
    builder.add("nodes", {"camera": builder.add("cameras", lens), **pose})
    builder.write(path)
