"""Reads and rewrites the plain kind of .glb file that the benchmark scenes are."""

import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Array = NDArray[Any]

HEADER = struct.Struct("<4sII")
CHUNK = struct.Struct("<I4s")
COMPONENT_TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
COMPONENT_COUNTS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}
TRIANGLES = 4


@dataclass
class Triangles:
    """One placed primitive, in world space, with its front faces counter-clockwise."""

    material: Json
    faces: Array
    positions: Array
    normals: Array | None
    uvs: Array | None


def local_matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    x, y, z, w = node.get("rotation", [0, 0, 0, 1])
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", [1, 1, 1])
    matrix[:3, 3] = node.get("translation", [0, 0, 0])
    return matrix


def extension(owner: Json, name: str) -> Json:
    """The named extension of a glTF object; empty if it has none."""
    found: Json = owner.get("extensions", {}).get(name, {})
    return found


class Glb:
    """A binary glTF file. Edit `json`, then `write` it."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        if data[:4] != b"glTF":
            raise ValueError(f"{path}: not a .glb file")
        start = HEADER.size + CHUNK.size
        end = start + CHUNK.unpack_from(data, HEADER.size)[0]
        self.path = path
        self.json: Json = json.loads(data[start:end])
        self.binary = data[end + CHUNK.size :]

    def write(self, path: Path) -> None:
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        body = CHUNK.pack(len(text), b"JSON") + text
        body += CHUNK.pack(len(self.binary), b"BIN\0") + self.binary
        path.write_bytes(HEADER.pack(b"glTF", 2, HEADER.size + len(body)) + body)

    def view(self, index: int) -> bytes:
        view = self.json["bufferViews"][index]
        start = view.get("byteOffset", 0)
        return self.binary[start : start + view["byteLength"]]

    def accessor(self, index: int) -> Array:
        accessor = self.json["accessors"][index]
        if "sparse" in accessor or accessor.get("normalized"):
            raise ValueError(f"{self.path}: accessor {index} is sparse or normalised")
        component = np.dtype(COMPONENT_TYPES[accessor["componentType"]])
        width = COMPONENT_COUNTS[accessor["type"]]
        view = accessor["bufferView"]
        stride = self.json["bufferViews"][view].get("byteStride", width * component.itemsize)
        return np.ndarray(
            (accessor["count"], width),
            component,
            self.view(view),
            accessor.get("byteOffset", 0),
            (stride, component.itemsize),
        )

    def nodes(self) -> Iterator[tuple[Json, Array]]:
        """Each node of the default scene, with its matrix to world space."""
        roots = self.json["scenes"][self.json.get("scene", 0)]["nodes"]
        pending = [(index, np.eye(4)) for index in reversed(roots)]
        while pending:
            index, parent = pending.pop()
            node = self.json["nodes"][index]
            world = parent @ local_matrix(node)
            yield node, world
            pending += [(child, world) for child in reversed(node.get("children", []))]

    def camera(self) -> tuple[Json, Array]:
        """The first perspective camera, with its matrix to world space."""
        for node, world in self.nodes():
            if "camera" in node and "perspective" in self.json["cameras"][node["camera"]]:
                return self.json["cameras"][node["camera"]]["perspective"], world
        raise ValueError(f"{self.path}: no perspective camera")

    def frame(self, pixels: float) -> tuple[int, int]:
        """The width and height that give about that many pixels in the camera's aspect."""
        aspect = self.camera()[0].get("aspectRatio", 16 / 9)
        return round((pixels * aspect) ** 0.5), round((pixels / aspect) ** 0.5)

    def triangles(self) -> Iterator[Triangles]:
        for node, world in self.nodes():
            if "mesh" in node:
                for primitive in self.json["meshes"][node["mesh"]]["primitives"]:
                    yield self._place(primitive, world)

    def _place(self, primitive: Json, world: Array) -> Triangles:
        if primitive.get("mode", TRIANGLES) != TRIANGLES or "indices" not in primitive:
            raise ValueError(f"{self.path}: a primitive is not a list of indexed triangles")
        attributes = primitive["attributes"]
        linear = world[:3, :3]
        faces = self.accessor(primitive["indices"]).reshape(-1, 3).astype(np.int32)
        normals = None
        if "NORMAL" in attributes:
            normals = self.accessor(attributes["NORMAL"]) @ np.linalg.inv(linear)
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        return Triangles(
            self.json["materials"][primitive["material"]] if "material" in primitive else {},
            faces[:, ::-1] if np.linalg.det(linear) < 0 else faces,
            self.accessor(attributes["POSITION"]) @ linear.T + world[:3, 3],
            normals,
            self.accessor(attributes["TEXCOORD_0"]) if "TEXCOORD_0" in attributes else None,
        )
