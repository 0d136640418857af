#!/usr/bin/env python3
"""Compares the light tree with sampling by power, in equal time, on 100,000 emissive triangles.

The scene is a yard of crates, 400 m square, under 12,500 lamps of eight triangles each. The camera
is below the lamps and sees none of them, so the error is that of the lighting.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Array, Json
from pictures import DARK, frame_options, print_figures, render_wavetrace, run

SIDE = 400.0
LAMPS = 12_500
CRATES = 8_000
LAMP_COLORS = [(1, 0.6, 0.3), (1, 0.9, 0.8), (0.5, 0.7, 1), (0.5, 1, 0.6), (1, 0.3, 0.3)]
BOUNCES = 4


def outward(triangles: Array) -> Array:
    """Winds the triangles of a convex solid about the origin counter-clockwise."""
    return np.where((np.linalg.det(triangles) > 0)[:, None, None], triangles, triangles[:, ::-1])


def octahedron() -> Array:
    signs = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    return outward(np.array([np.diag(sign) for sign in signs], float))


def cube() -> Array:
    halves = np.array([[(1, -1, -1), (1, 1, -1), (1, 1, 1)], [(1, -1, -1), (1, 1, 1), (1, -1, 1)]])
    faces = [sign * np.roll(halves, axis, 2) for axis in range(3) for sign in (-1.0, 1.0)]
    return outward(np.concatenate(faces))


def copies(shape: Array, centers: Array, sizes: Array) -> Array:
    placed: Array = centers[:, None, None] + shape * sizes[:, None, None]
    return placed.reshape(-1, 3)


def matte(albedo: float) -> Json:
    return {
        "pbrMetallicRoughness": {"baseColorFactor": [albedo] * 3 + [1], "metallicFactor": 0},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
    }


def make_parts() -> list[tuple[Array, Json]]:
    """Each part's corners, three a triangle, and its material."""
    random = np.random.default_rng(1)
    half = SIDE / 2
    ground = copies(cube(), np.array([[0, -1, 0]]), np.array([[half, 1, half]]))
    centers = random.uniform((-half, 0, -half), (half, 0, half), (CRATES, 3))
    crates = copies(cube(), centers, random.uniform(0.2, 0.8, (CRATES, 3)))
    parts = [(ground, matte(0.5)), (crates, matte(0.7))]
    for color in LAMP_COLORS:
        count = LAMPS // len(LAMP_COLORS)
        centers = random.uniform((-half, 2, -half), (half, 3, half), (count, 3))
        lamp = matte(0) | {"emissiveFactor": color}
        lamp["extensions"]["KHR_materials_emissive_strength"] = {"emissiveStrength": 400}
        parts.append((copies(octahedron(), centers, random.uniform(0.02, 0.08, (count, 1))), lamp))
    return parts


def write_scene(folder: Path) -> Path:
    parts = make_parts()
    data = b""
    views, accessors = [], []
    for index, (corners, _) in enumerate(parts):
        floats = corners.astype("<f4")
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": floats.nbytes})
        bounds = {"min": floats.min(axis=0).tolist(), "max": floats.max(axis=0).tolist()}
        shape = {"componentType": 5126, "type": "VEC3", "count": len(floats)}
        accessors.append({"bufferView": index, **shape, **bounds})
        data += floats.tobytes()
    primitives = [{"attributes": {"POSITION": i}, "material": i} for i in range(len(parts))]
    half_pitch = np.radians(-24) / 2
    pose = {"translation": [0, 1.9, 0], "rotation": [np.sin(half_pitch), 0, 0, np.cos(half_pitch)]}
    lens = {"yfov": np.radians(40), "aspectRatio": 16 / 9, "znear": 0.01}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_emissive_strength", "KHR_materials_specular"],
        "scene": 0,
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"camera": 0, **pose}],
        "cameras": [{"type": "perspective", "perspective": lens}],
        "meshes": [{"primitives": primitives}],
        "materials": [material for _, material in parts],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": "many-lights.bin", "byteLength": len(data)}],
    }
    (folder / "many-lights.bin").write_bytes(data)
    scene = folder / "many-lights.gltf"
    scene.write_text(json.dumps(document))
    return scene


def measure(scene: Path, options: argparse.Namespace) -> Json:
    frame = frame_options((options.width, options.width * 9 // 16), BOUNCES)

    def render(tree: str, spp: int, seed: int) -> Array:
        choices = ["--light-tree", tree, "--spp", str(spp), "--seed", str(seed)]
        return render_wavetrace(options.wavetrace, scene, frame + choices).astype(np.float64)

    times = scene.with_name("times.json")
    command = [options.wavetrace, "bench", str(scene), *frame, "--spp", str(options.spp)]
    command += ["--traversal", "auto", "--schedule", "auto", "--runs", "5", "--warm-up", "0.5"]
    run([*command, "--light-tree", "on", "--sweep", "light-tree=off", "--json", str(times)])
    timed = json.loads(times.read_text())
    reference = render("on", options.reference_spp, 1)
    report: Json = {"device": timed["device"], "reference_mean": reference.mean()}
    for tree, row in zip(("on", "off"), timed["results"], strict=True):
        spp = max(round(options.spp * timed["results"][0]["render_ms"] / row["render_ms"]), 1)
        picture = render(tree, spp, 2)
        report[tree] = {
            "sample_ms": row["render_ms"] / options.spp,
            "spp": spp,
            "relative_mse": ((picture - reference) ** 2 / (reference**2 + DARK)).mean(),
            "mean": picture.mean(),
        }
    report["mse_ratio"] = report["off"]["relative_mse"] / report["on"]["relative_mse"]
    report["rmse_ratio"] = report["mse_ratio"] ** 0.5
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--spp", type=int, default=16, help="of the tree; sets the time for both")
    parser.add_argument("--reference-spp", type=int, default=512)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the scene there")
    options = parser.parse_args()
    return print_figures(lambda folder: measure(write_scene(folder), options), options.keep)


if __name__ == "__main__":
    sys.exit(main())
