#!/usr/bin/env python3
"""Times `wavetrace info` on large generated files, beside `assimp info` where that is installed.

Prints two tables: the time and peak memory of each format, and how the time grows when a file has
ten times the triangles, nodes or materials. Needs NumPy, and 2 GB of disk for the default size.
"""

import argparse
import json
import math
import multiprocessing
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Writer = Callable[[BinaryIO, int], None]


def grid_side(triangles: int) -> int:
    return math.ceil(math.sqrt(triangles / 2))


def terrain(triangles: int) -> tuple[NDArray[np.float32], NDArray[np.uint32]]:
    """A wavy grid: a row of position, normal and UV for each vertex, and one for each triangle."""
    side = grid_side(triangles)
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, side + 1)] * 2))
    height = 0.02 * (np.sin(40 * u) + np.sin(30 * v))
    normals = np.column_stack([-0.8 * np.cos(40 * u), -0.6 * np.cos(30 * v), np.ones_like(u)])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    first = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    faces = (first + np.array([0, 1, side + 2, 0, side + 2, side + 1])).reshape(-1, 3)
    return np.column_stack([u, v, height, normals, u, v]).astype(np.float32), faces.astype(
        np.uint32
    )


def decoded_bytes(triangles: int) -> int:
    side = grid_side(triangles)
    return (side + 1) ** 2 * 32 + 2 * side**2 * 12


def write_rows(out: BinaryIO, line: bytes, rows: NDArray[Any]) -> None:
    for block in np.array_split(rows, len(rows) // 10_000 + 1):
        out.write(line * len(block) % tuple(block.ravel().tolist()))


def write_obj(out: BinaryIO, triangles: int) -> None:
    vertices, faces = terrain(triangles)
    write_rows(out, b"v %.6f %.6f %.6f\n", vertices[:, :3])
    write_rows(out, b"vn %.4f %.4f %.4f\n", vertices[:, 3:6])
    write_rows(out, b"vt %.6f %.6f\n", vertices[:, 6:])
    write_rows(out, b"f %d/%d/%d %d/%d/%d %d/%d/%d\n", np.repeat(faces + 1, 3, axis=1))


def ply_header(encoding: str, vertices: int, faces: int) -> bytes:
    lines = ["ply", f"format {encoding} 1.0", f"element vertex {vertices}"]
    lines += [f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz", "s", "t")]
    lines += [f"element face {faces}", "property list uchar uint vertex_indices", "end_header\n"]
    return "\n".join(lines).encode()


def write_binary_ply(out: BinaryIO, triangles: int) -> None:
    vertices, faces = terrain(triangles)
    out.write(ply_header("binary_little_endian", len(vertices), len(faces)))
    out.write(vertices.tobytes())
    out.write(np.insert(faces.view(np.uint8), 0, 3, axis=1).tobytes())


def write_text_ply(out: BinaryIO, triangles: int) -> None:
    vertices, faces = terrain(triangles)
    out.write(ply_header("ascii", len(vertices), len(faces)))
    write_rows(out, b"%.6f " * 7 + b"%.6f\n", vertices)
    write_rows(out, b"3 %d %d %d\n", faces)


def write_glb(out: BinaryIO, triangles: int, nodes: int = 1, materials: int = 1) -> None:
    """Each material has a mesh of its own over the same data, and the nodes take them in turn."""
    vertices, faces = terrain(triangles)
    positions = vertices[:, :3]
    arrays = [positions, vertices[:, 3:6], vertices[:, 6:], faces.reshape(-1, 1)]
    views: list[dict[str, int]] = []
    accessors: list[dict[str, Any]] = []
    size = 0
    for index, (array, shape) in enumerate(
        zip(arrays, ["VEC3", "VEC3", "VEC2", "SCALAR"], strict=True)
    ):
        views.append({"buffer": 0, "byteOffset": size, "byteLength": array.nbytes})
        component = 5125 if shape == "SCALAR" else 5126
        accessors.append(
            {"bufferView": index, "componentType": component, "count": len(array), "type": shape}
        )
        size += array.nbytes
    accessors[0] |= {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
    primitive = {"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": list(range(nodes))}],
        "nodes": [{"mesh": i % materials, "translation": [i, 0, 0]} for i in range(nodes)],
        "meshes": [{"primitives": [primitive | {"material": i}]} for i in range(materials)],
        "materials": [
            {"pbrMetallicRoughness": {"roughnessFactor": i / materials}} for i in range(materials)
        ],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": size}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    out.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON"))
    out.write(text + struct.pack("<I4s", size, b"BIN\0"))
    for array in arrays:
        out.write(array.tobytes())


def write_glb_nodes(out: BinaryIO, count: int) -> None:
    write_glb(out, 2, nodes=count)


def write_glb_materials(out: BinaryIO, count: int) -> None:
    write_glb(out, 2, nodes=count, materials=count)


def write_obj_parts(out: BinaryIO, count: int, statement: bytes = b"o") -> None:
    part = statement + b" part%d\nv %d 0 0\nv %d 1 0\nv %d 0 1\nf -3 -2 -1\n"
    write_rows(out, part, np.repeat(np.arange(count)[:, None], 4, axis=1))


def write_obj_materials(out: BinaryIO, count: int) -> None:
    library = Path(out.name).with_suffix(".mtl")
    library.write_text("".join(f"newmtl part{i}\nKd {i / count:.6f} 0 0\n" for i in range(count)))
    out.write(f"mtllib {library.name}\n".encode())
    write_obj_parts(out, count, b"usemtl")


def write_file(path: Path, writer: Writer, count: int) -> None:
    with path.open("wb") as out:
        writer(out, count)


def generate(folder: Path, name: str, writer: Writer, count: int) -> Path:
    """Writes in another process: a child's peak memory starts from its parent's."""
    path = folder / f"{count}-{name}"
    if not path.exists():
        with multiprocessing.Pool(1) as pool:
            pool.apply(write_file, (path, writer, count))
    return path


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} ({self.cpu_seconds:.2f})"


def run_once(command: list[str | Path]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024
    )


def measure(command: list[str | Path], runs: int) -> Cost:
    return min(run_once(command) for _ in range(runs))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


MESHES: dict[str, Writer] = {
    "mesh.glb": write_glb,
    "mesh.obj": write_obj,
    "binary.ply": write_binary_ply,
    "text.ply": write_text_ply,
}


def compare_formats(options: argparse.Namespace, folder: Path) -> None:
    assimp = None if options.no_assimp else shutil.which("assimp")
    print_heading("File", "MB", "wavetrace", "Peak / decoded", "assimp info", "assimp info --raw")
    for name, writer in MESHES.items():
        path = generate(folder, name, writer, options.triangles)
        ours = measure([options.program, "info", path], options.runs)
        peers = ["-", "-"]
        if assimp:
            costs = [run_once([assimp, "info", path, *flags]) for flags in ([], ["--raw"])]
            peers = [f"{cost}, {cost.seconds / ours.seconds:.1f}x" for cost in costs]
        memory = ours.peak_bytes / decoded_bytes(options.triangles)
        print_row(name, path.stat().st_size // 10**6, ours, f"{memory:.2f}", *peers)


def measure_scaling(options: argparse.Namespace, folder: Path) -> None:
    nodes, materials = options.triangles // 10, options.triangles // 50
    cases = [(name, writer, options.triangles) for name, writer in MESHES.items()]
    cases += [
        ("nodes.glb", write_glb_nodes, nodes),
        ("objects.obj", write_obj_parts, nodes),
        ("materials.glb", write_glb_materials, materials),
        ("materials.obj", write_obj_materials, materials),
    ]
    print_heading("File", "Count", "A tenth", "All", "Growth")
    for name, writer, count in cases:
        paths = [generate(folder, name, writer, n) for n in (count // 10, count)]
        small, large = (measure([options.program, "info", path], options.runs) for path in paths)
        growth = (
            f"{large.seconds / small.seconds:.1f}x ({large.cpu_seconds / small.cpu_seconds:.1f}x)"
        )
        print_row(name, count, small, large, growth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=Path(__file__).parents[1] / "build/bin/wavetrace")
    parser.add_argument("--triangles", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=5, help="of wavetrace; the fastest counts")
    parser.add_argument("--folder", type=Path, help="keeps the files there, and reuses them")
    parser.add_argument("--no-assimp", action="store_true")
    options = parser.parse_args()
    print(f"Seconds by the clock (and of CPU time), on {len(os.sched_getaffinity(0))} cores.")
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        compare_formats(options, folder)
        measure_scaling(options, folder)


if __name__ == "__main__":
    main()
