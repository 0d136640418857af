#!/usr/bin/env python3
"""Compares photons with plain path tracing, in equal time, on glass under a small lamp.

The truth is two long renders with no photons. They are noisy too, so a picture's squared error is
taken as the product of its differences from each, in which their own noise cancels.
Errors are given for the whole picture, and for the floor and the wall. The rest is from the
lamp's own glints on the glass, which are no caustic. A few paths rule that, so several seeds are
averaged.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Array, Json
from many_materials import Builder, lathe, material, panel
from pictures import DARK, print_figures, read_pfm, render_wavetrace, run

LAMP = np.array([-2.2, 2.4, 0.6])
CANDELAS = 25.0


def glass(ior: float, color: list[float]) -> Json:
    volume = {"thicknessFactor": 1, "attenuationDistance": 0.5, "attenuationColor": color}
    return material(
        {"roughnessFactor": 0},
        transmission={"transmissionFactor": 1},
        volume=volume,
        ior={"ior": ior},
    )


def matte(albedo: float, **extensions: Json) -> Json:
    base = {"baseColorFactor": [albedo] * 3 + [1]}
    return material(base, specular={"specularFactor": 0}, **extensions)


def write_scene(path: Path, lamp_side: float) -> Path:
    """A ball and a ring in the corner of a floor and a wall."""
    builder = Builder()
    x, y, z = 4 * np.eye(3)
    builder.place(panel(builder, 0 * x, z, x), matte(0.6))
    builder.place(panel(builder, y - 0.3 * z, x, y), matte(0.4))
    ball, ring = lathe(builder, 0, 0.35), lathe(builder, 0.32, 0.11)
    builder.place(ball, glass(1.5, [1, 1, 1]), translation=[-0.8, 0.36, -0.2])
    tilt = [np.sin(0.45), 0, 0, np.cos(0.45)]
    builder.place(ring, glass(1.5, [1, 0.7, 0.3]), translation=[0.3, 0.37, 0], rotation=tilt)

    across = np.cross(LAMP, [0, 1, 0])
    sides = [lamp_side / 2 * v / np.linalg.norm(v) for v in (across, np.cross(across, LAMP))]
    lamp = matte(0, emissive_strength={"emissiveStrength": CANDELAS / lamp_side**2})
    builder.place(panel(builder, LAMP, sides[0], sides[1]), lamp | {"emissiveFactor": [1, 1, 1]})

    half_pitch = np.radians(-35) / 2
    lens = {"yfov": np.radians(32), "aspectRatio": 16 / 9, "znear": 0.01}
    camera = builder.add("cameras", {"type": "perspective", "perspective": lens})
    turn = [np.sin(half_pitch), 0, 0, np.cos(half_pitch)]
    builder.add("nodes", {"camera": camera, "translation": [0, 1.9, 2.4], "rotation": turn})
    builder.write(path)
    return path


def matte_pixels(program: str, scene: Path, size: list[str]) -> Array:
    """Whether a pixel and its neighbours show no glass, which alone is white."""
    output = ["-o", str(scene.with_name("mask.pfm")), "--aov", "albedo", "--spp", "1"]
    run([program, "render", str(scene), *size, *output])
    glassy = np.pad(read_pfm(scene.with_name("mask.albedo.pfm"))[..., 0] == 1, 1)
    return np.asarray(~np.lib.stride_tricks.sliding_window_view(glassy, (3, 3)).any(axis=(2, 3)))


def measure(scene: Path, options: argparse.Namespace) -> Json:
    size = ["--size", f"{options.width}x{options.width * 9 // 16}"]

    def render(caustics: str, spp: int, seed: int) -> Array:
        choices = [f"--caustics={caustics}", "--spp", str(spp), "--seed", str(seed)]
        return render_wavetrace(options.wavetrace, scene, size + choices).astype(np.float64)

    times = scene.with_name("times.json")
    command = [options.wavetrace, "bench", str(scene), *size, "--spp", str(options.spp)]
    command += ["--bounces", "1023", "--traversal", "auto", "--schedule", "auto", "--runs", "3"]
    run(
        [
            *command,
            "--warm-up",
            "0.3",
            "--caustics",
            "--sweep",
            "caustics=off",
            "--json",
            str(times),
        ]
    )
    timed = json.loads(times.read_text())
    first, second = (render("off", options.reference_spp, seed) for seed in (1, 2))
    # From a third picture, so that no firefly enlarges its own denominator.
    scale = render("on", options.spp, 3) ** 2 + DARK
    report: Json = {"device": timed["device"], "reference_mean": (first + second).mean() / 2}
    matte_only = matte_pixels(options.wavetrace, scene, size)
    for caustics, row in zip(("on", "off"), timed["results"], strict=True):
        spp = max(round(options.spp * timed["results"][0]["render_ms"] / row["render_ms"]), 1)
        pictures = np.array([render(caustics, spp, 4 + seed) for seed in range(options.seeds)])
        each = (pictures - first) * (pictures - second) / scale
        squares = each.mean(axis=0)
        report[caustics] = {
            "sample_ms": row["render_ms"] / options.spp,
            "spp": spp,
            "relative_mse": squares.mean(),
            "by_seed": each.mean(axis=(1, 2, 3)).tolist(),
            "matte_relative_mse": squares[matte_only].mean(),
            "standard_error": squares[matte_only].mean(axis=1).std() / matte_only.sum() ** 0.5,
            "mean": pictures.mean(),
        }
    on, off = report["on"], report["off"]
    report["relative_mse_ratio"] = off["relative_mse"] / on["relative_mse"]
    # The photons' error can be too small to tell from 0, so this allows two standard errors a side.
    least = off["matte_relative_mse"] - 2 * off["standard_error"]
    most = max(on["matte_relative_mse"], 0) + 2 * on["standard_error"]
    report["least_matte_ratio"] = least / most
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--width", type=int, default=640)
    parser.add_argument("--lamp", type=float, default=0.05, metavar="METRES", help="its side")
    parser.add_argument("--spp", type=int, default=256, help="with photons; sets the time for both")
    parser.add_argument("--reference-spp", type=int, default=16384)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the scene there")
    options = parser.parse_args()
    return print_figures(
        lambda folder: measure(write_scene(folder / "caustics.glb", options.lamp), options),
        options.keep,
    )


if __name__ == "__main__":
    sys.exit(main())
