"""A row's options, and those of the plain renders that should show the same."""

import json
from pathlib import Path

import numpy as np
from glb import Array, Json
from pair_features import FEATURES, Row, having
from pair_files import write_stage
from pair_pictures import write_pfm
from pair_stage import (
    BRIGHTER,
    CAMERA_SHIFT,
    CAMERAS,
    CENTRE,
    LOWEST,
    Stage,
    frame_at,
    make_stage,
    progress,
    sky_pixels,
)

Options = dict[str, str | None]  # None is a flag
WIDTH, HEIGHT = 72, 56  # two tiles for two devices
PATH = [((x, 6.4, 5.2), (0.1 * x, -0.3, 0)) for x in (-1.0, -0.5, 0.2)]
CALIBRATED = ((-3.2, 6, 4.4), (0, -0.2, 0))
NEW_FOV = 40
SEQUENCES = {"--frames", "--turntable", "--camera-path"}
FILTERS = {"--denoiser temporal", "--scaler temporal", "--preset realtime", "--render-scale"}


def member(row: Row, group: str) -> str:
    return next((name for name in row if FEATURES[name].group == group), "")


def listed(values: Array) -> str:
    return ",".join(f"{value:.9g}" for value in np.ravel(values))


def numbers(name: str) -> Array:
    return np.array(str(FEATURES[name].value).split(","), float)


def words(options: Options) -> list[str]:
    return [f"--{key}" if value is None else f"--{key}={value}" for key, value in options.items()]


def job(scene: str, options: Options) -> Json:
    """A line of a batch."""
    keys = {"subscene" if key == "scene" else key: value for key, value in options.items()}
    return {"scene": scene} | {key: True if value is None else value for key, value in keys.items()}


def given(row: Row, names: list[str]) -> Options:
    """The options of those features, with the values that the row gives them."""
    axes = frame_at(*CALIBRATED) * [1, -1, -1, 1]
    reuses = bool(member(row, "--restir"))
    own: Options = {
        "intrinsics": "62,66,33,29.5",
        "extrinsics": listed(np.linalg.inv(axes)[:3]),
        "camera-path": "path.json",
        "overrides": "overrides.json",
        "checkpoint": "checkpoint",
        "variant": "/Crate:look=Right" if ".usda" in row else "Right",
        "debug-view": "coverage" if reuses else "archetype",
        "material": "0" if {".ply", ".stl"} & row else "Slab",
        "light": "point" if "point light" in row else "environment",
        "json": "bench.json",
        "view": f"{last_frame(row)}=target{member(row, 'picture')}",
        "mask": f"{last_frame(row)}=mask.pfm",
    }
    options: Options = {}
    for feature in (FEATURES[name] for name in names if FEATURES[name].option):
        value = own.get(feature.option, feature.value)
        if feature.option == "aov" and "aov" in options:
            value = f"{options['aov']},{value}"
        if "always" not in feature.traits:
            options[feature.option] = "sky.pfm" if value == "FILE" else value
    return options


def frames(row: Row) -> range:
    return range(1, 3) if "--frames" in row else range(3 if SEQUENCES & row else 1)


def last_frame(row: Row) -> int:
    return frames(row)[-1]


def seconds(row: Row, frame: int) -> float:
    if "--frames" in row:
        return frame / frame_rate(row)
    return float(numbers("--time")[0]) if "--time" in row else 0


def frame_rate(row: Row) -> float:
    return float(numbers("--fps")[0]) if "--fps" in row else 24


def write_inputs(row: Row, folder: Path) -> str:
    """Returns the scene's name."""
    scene = f"scene{member(row, 'format')}"
    stage = make_stage(row)
    write_stage(stage, folder / scene)
    write_pfm(folder / "sky.pfm", sky_pixels())
    views = [{"look_from": eye, "look_at": target} for eye, target in PATH]
    for view in views:
        for key in ("look_from", "look_at"):
            if f"--{key.replace('_', '-')}" in row:
                del view[key]
    (folder / "path.json").write_text(json.dumps(views))
    color = {"base_color": stage.parts[2].look.color}
    changed = {"0" if {".ply", ".stl"} & row else "Block": color}
    (folder / "overrides.json").write_text(json.dumps({"materials": changed}))
    return scene


def plain_camera(row: Row, frame: int, time: float) -> Options:
    """The frame's camera, placed outright."""
    placed = {"--look-from", "--camera-path"} & row
    from_file = {".glb", ".usda"} & row and ("--camera" in row or not placed)
    start, aim, fov = CAMERAS["Side" if "--camera" in row else "Front"]
    shift = CAMERA_SHIFT * progress(time) * ("moving camera" in row)
    eye, target, focus = start + shift, aim + shift, CENTRE
    if "--camera-path" in row:
        eye, target = np.array(PATH[min(frame, len(PATH) - 1)])
        focus = target
    if "--look-from" in row:
        eye, target = numbers("--look-from"), focus
    if "--look-at" in row:
        focus = target = numbers("--look-at")
    if "--extrinsics" in row:
        eye, target = np.array(CALIBRATED)
    if "--turntable" in row:
        cos, sin = np.cos(2 * np.pi * frame / 3), np.sin(2 * np.pi * frame / 3)
        eye, target = np.array([eye, target]) @ [[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]
    options: Options = {"look-from": listed(eye), "look-at": listed(target)}
    if not {"--intrinsics", "--orthographic", "--view-height"} & row:
        own_fov = str(fov if from_file else NEW_FOV)
        options["fov"] = FEATURES["--fov"].value if "--fov" in row else own_fov
    if "--aperture-radius" in row:
        depth = np.dot(eye - focus, frame_at(eye, target)[:3, 2])
        distance = numbers("--focus-distance") if "--focus-distance" in row else depth
        options["focus-distance"] = listed(distance)
    return options


def plain_light(row: Row, stage: Stage, folder: Path) -> Options:
    """The environment, turned and scaled beforehand."""
    gain = float(numbers("--env-intensity")[0]) if "--env-intensity" in row else 1
    gain *= BRIGHTER if "--light" in row and "point light" not in row else 1
    chosen = member(row, "--env")
    if chosen == "--env FILE":
        sky = gain * sky_pixels()
        turn = -sky.shape[1] // 4 * ("--env-rotation" in row)
        write_pfm(folder / "plain_sky.pfm", np.roll(sky, turn, axis=1))
        return {"env": "plain_sky.pfm"}
    if chosen and chosen != "--env studio":
        return {"env": listed(gain * numbers(chosen))}
    lamps = {"lamp", "many lights"} & row and not {".obj", "no camera"} & row
    lit = stage.lights or lamps or "area light" in row
    return {"env": "studio" if chosen or not lit else "none"}


def plain_options(row: Row, stage: Stage, folder: Path) -> Options:
    options: Options = {"size": f"{WIDTH}x{HEIGHT}", "schedule": "megakernel", "persistent": "off"}
    options |= {"pool-size": "262144"} | plain_light(row, stage, folder)
    if "bench" in row:  # its standard frame
        options |= {"bounces": "4", "caustics": "auto" if "--caustics on" in row else "off"}
    if "--preset realtime" in row:
        options |= {"bounces": "16", "normal-maps": "primary"}
    if "--shadow-catcher" in row:
        options["ground-height"] = str(LOWEST)
    # What the clamp takes depends on how light is found.
    if "--indirect-clamp" in row:
        options |= given(row, sorted(row & {"--caustics on", "--estimator bsdf"}))
    return options | given(row, having("plain", row))
