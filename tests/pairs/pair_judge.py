"""Decides whether a picture, and each output beside it, is right."""

from collections.abc import Iterator

import numpy as np
from glb import Array, Json
from pair_features import Row
from pair_options import FILTERS, member
from pair_pictures import Layers
from pair_stage import Stage

BLOCK = 8
ERRORS = 5  # standard errors that a mean may be off by
# What a region's mean may be off by beyond that, as a share. The first covers rounding, texture
# filtering and polygons in place of a sphere; the rest are biased, as the manual says.
BIASES = {
    "": 0.02,
    "--noise-threshold": 0.03,
    "--shutter": 0.04,
    "--caustics on": 0.05,
    "--denoiser oidn": 0.1,
    "--render-scale": 0.15,
    "--restir-lag": 0.15,
    "--nrc": 0.15,
    "fit": 0.08,
} | dict.fromkeys(FILTERS - {"--render-scale"}, 0.3)
FIRST_HIT = ["depth", "normal", "distance", "position", "geometric-normal", "albedo"]
FIRST_HIT += ["roughness", "metallic", "uv"]
PUNCTUAL = {"point light", "spot light", "sun"}
CASTERS = {"mirror", "solid glass", "thin glass"}
QUEUE_LEVERS = ("octant-queues", "sort-origins", "refill", "wavefront-depth", "fuse-bounce")
Faults = Iterator[str]


class Speck(str):
    """The fault that one region alone is too bright, as a firefly would make it."""


def bias_of(row: Row) -> float:
    bias = max(BIASES.get(name, BIASES[""]) for name in row)
    photons = PUNCTUAL & row and CASTERS & row
    return bias + 0.04 * bool(photons) + 0.02 * bool(member(row, "--restir"))


def means(pixels: Array, rows: int, columns: int) -> Array:
    shape = (len(pixels) // rows, rows, pixels.shape[1] // columns, columns, -1)
    return np.asarray(pixels.reshape(shape).mean(axis=(1, 3)))


def compare_regions(name: str, found: Array, truth: Array, noise: Array, bias: float) -> Faults:
    """`noise` is the difference that other seeds make, which may be alike in nearby pixels."""
    if found.shape != truth.shape or not np.isfinite(found).all():
        yield f"{name} is {found.shape}, not {truth.shape}, or is not finite"
        return
    for size, share in (((BLOCK, BLOCK), bias), (truth.shape[:2], bias / 2)):
        expected, error = means(truth, *size), means(found - truth, *size)
        spread = np.sqrt(means(noise**2, *size) / np.prod(size))
        level = means(np.abs(truth), *size) + 0.3 * np.abs(truth).mean() + 0.01
        excess = np.abs(error) / (ERRORS * spread + 2 * np.abs(means(noise, *size)) + share * level)
        if excess.max() > 1:
            at = np.unravel_index(excess.argmax(), excess.shape)
            lone = np.count_nonzero((excess > 1).any(axis=2)) == 1 and size == (BLOCK, BLOCK)
            yield (Speck if lone and error[at] > 0 else str)(
                f"{name}: {np.count_nonzero(excess > 1)} means of {size[1]}x{size[0]} pixels are "
                f"off; {[int(i) for i in at]} is {expected[at] + error[at]:.4g}, not "
                f"{expected[at]:.4g}, which is {excess.max():.1f} times the limit"
            )
            return


def compare_pixels(name: str, found: Array, truth: Array, slack: float) -> Faults:
    """A few pixels' centres lie on an edge, or on a sphere that has become polygons."""
    if found.shape[:2] != truth.shape[:2]:
        yield f"{name} is {found.shape}, not {truth.shape}"
        return
    right = (np.abs(found[..., : truth.shape[2]] - truth) <= slack).all(axis=2)
    if right.mean() < 0.98:
        yield f"{name} is wrong in {1 - right.mean():.1%} of the pixels"


def judge_first_hits(found: Layers, plain: Layers) -> Faults:
    for name in FIRST_HIT:
        yield from compare_pixels(name, found[name], plain[name], 0.03)
    for name in ("instance", "material"):  # the plain scene has no fewer, and other numbers
        ids, own = plain[name].astype(int), found[name].astype(int)
        if ids.shape != own.shape:
            yield f"{name} is {own.shape}, not {ids.shape}"
            continue
        votes = [np.bincount(own[ids == i], minlength=1) for i in range(ids.max() + 1)]
        usual = np.array([counts.argmax() for counts in votes])
        yield from compare_pixels(name, own, np.where(ids, np.maximum(usual[ids], 1), 0), 0)


def matrix(camera: Json, key: str) -> Array:
    return np.reshape(camera[key]["data"], (3, -1))


def project(camera: Json, points: Array) -> Array:
    seen = points @ matrix(camera, "rotation_matrix").T + matrix(camera, "translation_vector").T
    depth = seen[..., 2:] if camera["projection"] == "perspective" else 1
    inner = matrix(camera, "camera_matrix")
    return np.asarray(seen[..., :2] / depth * inner.diagonal()[:2] + inner[:2, 2])


def true_motion(plain: Layers, stage: Stage, cameras: list[Json], advance: float) -> Array:
    """From the plain render's points, which the scene's own formulas move on."""
    points = plain["position"].astype(float)
    later, ids = points.copy(), plain["instance"][..., 0]
    for i, part in enumerate((each for each in stage.parts for _ in each.copies), 1):
        later[ids == i] += advance * part.shift * part.weights(points[ids == i])
    shift = project(cameras[1], later) - project(cameras[0], points)
    return np.asarray(shift * (ids > 0)[..., None])


def compare_bits(found: Layers, twin: Layers, slack: float) -> Faults:
    for name, pixels in found.items():
        if slack and name.startswith("Crypto"):  # ranks may swap
            continue
        limit = slack * np.maximum(np.abs(twin[name]), twin[name].std()) if slack else 0
        wrong = ~(np.abs(pixels - twin[name]) <= limit)
        if wrong.any():
            yield (
                f"{name or 'the colour'} differs from the twin's in {wrong.mean():.1%} of its "
                f"values, by up to {np.abs(pixels - twin[name]).max():.3g}"
            )


def judge_stats(row: Row, stats: Json, stage: Stage) -> Faults:
    """Features that leave the picture as it is must show here."""
    stages, devices = stats["stage_ms"], stats.get("devices", [{}])
    meshes = [part for part in stage.parts if part.kind not in ("sphere", "area light")]
    triangles = sum(len(part.faces) * len(part.copies) for part in meshes)
    shown = {
        "--dgc-execset": stats["generated_commands"] or "--traversal pipeline" in row,
        "--caustics on": stats["photons"] > 0,
        "--caustics off": stats["photons"] == 0,
        "--photons": stats["photons"] == 6000,
        "--nrc": stages["nrc_train"] > 0,
        "--nrc-plain": not stats["cooperative_matrices"],
        "--denoiser temporal": stages["denoise"] > 0,
        "--scaler temporal": stages["scale"] > 0,
        "--min-spp": stats["mean_spp"] >= min(32, stats["spp"]),
        "--subdivision": stats.get("triangles", triangles + 30) == triangles + 30,
        "--lanes": bool(stats.get("lane_utilisation")) or "--traversal pipeline" in row,
        "--devices": len(devices) == 2 or bool({"bench", "batch", "batch --mpi"} & row),
    }
    for name in row:
        option, _, value = name[2:].partition(" ")
        if option in ("traversal", "schedule"):
            shown[name] = stats[option] == value
        elif option == "restir":
            shown[name] = stages["restir_merge"] > 0
        elif option == "sort" and value != "none":
            shown[name] = stages["classify"] > 0
        elif option == "mgpu-transfer" and devices[-1].get("route"):
            shown[name] = devices[-1]["route"] in (value, "staged")
        elif option in QUEUE_LEVERS:
            shown[name] = stats["schedule"] == "wavefront"
    for name in sorted(row):
        if not shown.get(name, True):
            yield f"the statistics show no {name}"
    if "--subdivision" not in row and stats.get("triangles", triangles) != triangles:
        yield f"{stats['triangles']} triangles, not {triangles}"
