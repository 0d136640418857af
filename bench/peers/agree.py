#!/usr/bin/env python3
"""Checks that wavetrace and Mitsuba 3 converge to the same pictures; see docs/agreement.md."""

import argparse
import hashlib
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import convert
import numpy as np
from glb import Array, Glb
from pictures import DARK, frame_options, render_wavetrace
from surface import read_surface

MEAN_TOLERANCE = 0.01
# The difference may be this many times what noise alone gives.
NOISE_TOLERANCE = 1.25
# Up to here GGX loses next to nothing by scattering once, so its compensation does not matter.
COMMON_METAL_ROUGHNESS = 0.2


@dataclass
class Agreement:
    ours: float
    theirs: float
    ratio_error: float  # one standard error
    differences: list[tuple[float, float]]  # with its noise, from few seeds and from all

    def holds(self) -> bool:
        difference, noise = self.differences[-1]
        same_mean = abs(self.ours / self.theirs - 1) <= MEAN_TOLERANCE
        return same_mean and difference <= NOISE_TOLERANCE * noise


def keep_common_materials(glb: Glb) -> None:
    """Replaces each material that the two renderers model differently by one that both have."""
    for material in glb.json["materials"]:
        surface = read_surface(material)
        pbr = material.setdefault("pbrMetallicRoughness", {})
        if surface.kind == "plastic":
            material.setdefault("extensions", {})["KHR_materials_specular"] = {"specularFactor": 0}
        elif surface.kind == "metal":
            pbr["roughnessFactor"] = min(surface.roughness, COMMON_METAL_ROUGHNESS)
        elif surface.kind == "glass":
            pbr["roughnessFactor"] = 0
    used = {"KHR_materials_specular", *glb.json.get("extensionsUsed", [])}
    glb.json["extensionsUsed"] = sorted(used)


def render_mitsuba(glb: Glb, options: argparse.Namespace) -> Array:
    # Only `volpath` passes through alpha without counting a bounce.
    blended = any(read_surface(material).opacity < 1 for material in glb.json["materials"])
    integrator = convert.load_integrator(options.bounces, "volpath" if blended else "path")
    scene = convert.load_scene(glb, schlick_metals=True)
    sensor = convert.load_sensor(glb, glb.frame(options.pixels), "multijitter", options.spp)
    return np.array([integrator.render(scene, sensor, seed=s) for s in range(options.seeds)])


def mitsuba_pictures(glb: Glb, options: argparse.Namespace) -> Array:
    if not options.cache:
        return render_mitsuba(glb, options)
    settings = (options.pixels, options.spp, options.seeds, options.bounces)
    key = hashlib.sha256(repr((convert.mi.__version__, settings)).encode())
    for path in (glb.path, Path(convert.__file__)):
        key.update(path.read_bytes())
    kept = options.cache / f"{glb.path.stem}-{key.hexdigest()[:16]}.npy"
    if not kept.exists():
        options.cache.mkdir(parents=True, exist_ok=True)
        np.save(kept, render_mitsuba(glb, options))
    return np.asarray(np.load(kept))


def wavetrace_pictures(glb: Glb, options: argparse.Namespace) -> Array:
    frame = frame_options(glb.frame(options.pixels), options.bounces)
    frame += ["--spp", str(options.spp), "--strict"]
    return np.array(
        [
            render_wavetrace(options.wavetrace, glb.path, [*frame, "--seed", str(seed)])
            for seed in range(options.seeds)
        ]
    )


def compare(ours: Array, theirs: Array) -> Agreement:
    """Takes two stacks of pictures, one picture a seed."""
    seeds = len(ours)
    scale = np.sqrt(((ours + theirs).mean(axis=0) / 2) ** 2 + DARK)
    gaps = (ours - theirs) / scale
    # Flipping every other seed's sign cancels any bias and keeps the noise.
    flipped = gaps * np.resize([1, -1], seeds)[:, None, None, None]

    def difference(stack: Array, count: int) -> float:
        return float(np.abs(stack[:count].mean(axis=0)).mean())

    means = [stack.mean(axis=(1, 2, 3), dtype=np.float64) for stack in (ours, theirs)]
    return Agreement(
        means[0].mean(),
        means[1].mean(),
        float(np.sqrt(sum(m.var(ddof=1) / m.mean() ** 2 for m in means) / seeds)),
        [(difference(gaps, count), difference(flipped, count)) for count in (2, seeds)],
    )


def check(path: Path, common: bool, options: argparse.Namespace) -> Agreement:
    with tempfile.TemporaryDirectory() as folder:
        glb = Glb(path)
        if common:
            keep_common_materials(glb)
            glb.write(Path(folder, path.name))
            glb = Glb(Path(folder, path.name))
        return compare(wavetrace_pictures(glb, options), mitsuba_pictures(glb, options))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path, metavar="SCENE.glb")
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--materials", choices=["common", "as-is", "both"], default="both")
    parser.add_argument("--pixels", type=int, default=64 * 36, help="in a picture")
    parser.add_argument("--spp", type=int, default=1024, help="for each seed; a square number")
    parser.add_argument("--seeds", type=int, default=8, help="an even number")
    parser.add_argument("--bounces", type=int, default=4)
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keeps Mitsuba's pictures")
    options = parser.parse_args()
    if options.seeds < 2 or options.seeds % 2:
        parser.error("--seeds must be even, and at least 2")
    return options


def main() -> int:
    options = parse_options()
    convert.mi.set_variant("scalar_rgb")
    few, many = 2 * options.spp, options.seeds * options.spp
    print("| Scene | Materials | wavetrace | Mitsuba | Ratio", end=" ")
    print(f"| Difference (noise), {few} spp | {many} spp | Agrees |\n" + "|---" * 8 + "|")
    failed = False
    for materials in ["common", "as-is"] if options.materials == "both" else [options.materials]:
        for path in options.scenes:
            common = materials == "common"
            try:
                result = check(path, common, options)
            except (OSError, RuntimeError, ValueError) as error:
                print(f"{path}: {error}", file=sys.stderr)
                failed = True
                continue
            failed |= common and not result.holds()
            cells = [path.stem, materials, f"{result.ours:.4f}", f"{result.theirs:.4f}"]
            cells.append(f"{result.ours / result.theirs:.4f} ± {result.ratio_error:.4f}")
            cells += [f"{100 * gap:.2f} ({100 * noise:.2f}) %" for gap, noise in result.differences]
            cells.append("yes" if result.holds() else "no")
            print(f"| {' | '.join(cells)} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
