"""Inverse rendering: gradients by path replay, and the library's fit over them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from ._c import Data, InvalidArgumentError, call, choose, ffi, lib, log, to_python
from .images import give, take
from .objects import Camera, Light, Material
from .renderer import Renderer
from .scene import Scene

SURFACE = ("base_color", "roughness", "metallic")


def _parameter_bits(parameters: Sequence[str]) -> int:
    names = {parameters} if isinstance(parameters, str) else set(parameters)
    bits = 0
    for name in names:
        bits |= choose("wt_parameter", "WT_PARAMETER_", name, "parameter")
    return bits


def _light_id(light: Light | None, scene: Scene) -> tuple[int, int]:
    return (0, 0) if light is None else Light._id_of(light, scene)


@dataclass
class Gradient:
    """Derivatives of the loss, in the order of the objects that were given."""

    materials: list[dict[str, Any]]  # by parameter: a number, three numbers or an array of texels
    lights: list[float]  # by intensity


def gradient(
    renderer: Renderer,
    adjoint: ArrayLike,
    materials: Sequence[Material] = (),
    lights: Sequence[Light | None] = (),
    *,
    parameters: Sequence[str] = SURFACE,
    spp: int = 16,
    seed: int = 0,
) -> Gradient:
    """The gradient of a loss on the renderer's last picture.

    `adjoint` is the loss's derivative by each pixel's radiance. `parameters` may also hold
    "emission" and "base_color_texture". A light of None is the environment.
    """
    bits = _parameter_bits(parameters)
    with renderer._lock:
        scene, _, _ = renderer._last_commit("gradient()")
        rows = ffi.new(
            "wt_material_gradient[]", [[Material._id_of(m, scene), bits] for m in materials]
        )
        lamps = ffi.new("wt_light_gradient[]", [[_light_id(light, scene)] for light in lights])
        image = give(adjoint, "the adjoint")
        progress = renderer._reporter(None).pointer[0]
        desc = ffi.new(
            "wt_gradient_desc *", [image, spp, seed, rows, len(rows), lamps, len(lamps), progress]
        )
        try:
            with scene._lock:
                renderer._call(lib.wt_renderer_gradient, scene._pointer, desc)
        finally:
            textures = [
                take(ffi.addressof(r, "texture")) if r.texture.pixels else None for r in rows
            ]
    results: list[dict[str, Any]] = []
    for row, texture in zip(rows, textures, strict=True):
        found: dict[str, Any] = {n: to_python(getattr(row, n)) for n in (*SURFACE, "emission")}
        found["base_color_texture"] = texture
        results.append({n: value for n, value in found.items() if bits & _parameter_bits([n])})
    return Gradient(results, [lamp.intensity for lamp in lamps])


@dataclass
class FitState:
    step: int
    steps: int  # the most
    samples: int  # of the last step
    loss: float  # the mean relative squared error, with its noise
    error: float  # the largest standard error of a value
    done: bool


def fit(
    renderer: Renderer,
    scene: Scene,
    views: Sequence[tuple[Camera, ArrayLike] | tuple[Camera, ArrayLike, ArrayLike]],
    materials: Sequence[Material] = (),
    lights: Sequence[Light | None] = (),
    *,
    parameters: Sequence[str] = SURFACE,
    steps: int = 0,
    tonemap: str = "neutral",
    exposure: float = 0,
    progress: Callable[[FitState], object] | None = None,
    **options: object,
) -> FitState:
    """Edits the materials and lights until the scene looks like the targets, as `wavetrace fit`.

    A view is a camera, its target and perhaps a mask. Floats are radiance; integers were made with
    `tonemap` and `exposure`. The options are render()'s, and `spp` fixes the samples of a step.
    """
    kept: list[Data] = []

    def keep(kind: str, items: list[Any] | bytes) -> Data:
        kept.append(ffi.new(f"{kind}[]", items))
        return kept[-1]

    def picture(pixels: ArrayLike, what: str) -> Data:
        kept.append(give(pixels, what, rgba=True))
        return kept[-1]

    if not views:
        raise InvalidArgumentError("fit() needs a view")
    curve, bits = (
        choose("wt_tonemap", "WT_TONEMAP_", tonemap, "tone map"),
        _parameter_bits(parameters),
    )
    with renderer._lock, scene._lock:
        request = renderer._request(options)
        desc = ffi.new("wt_fit_desc *", lib.wt_fit_defaults())
        _, settings = request.aim(scene, views[0][0])
        desc.settings, desc.log, desc.steps = settings[0], log[0], steps
        desc.samples = request.samples if "spp" in options else 0
        rows = []
        for number, (camera, target, *mask) in enumerate(views):
            kept.append(camera._view(settings))
            rows.append(
                {
                    "camera": kept[-1][0],
                    "name": keep("char", f"view {number}".encode()),
                    "target": picture(target, f"target {number}"),
                    "mask": picture(mask[0], f"mask {number}") if mask else ffi.NULL,
                    "tonemap": curve,
                    "exposure": exposure,
                }
            )
        desc.views, desc.view_count = keep("wt_fit_view", rows), len(rows)
        groups = [[keep("wt_material_id", [Material._id_of(m, scene)]), 1, bits] for m in materials]
        desc.materials, desc.material_count = keep("wt_fit_material", groups), len(groups)
        groups = [[keep("wt_light_id", [_light_id(x, scene)]), int(x is not None)] for x in lights]
        desc.lights, desc.light_count = keep("wt_fit_light", groups), len(groups)
        return _run_fit(renderer, scene, desc, progress)


def _run_fit(
    renderer: Renderer, scene: Scene, desc: Data, progress: Callable[[FitState], object] | None
) -> FitState:
    made, state = ffi.new("wt_fit **"), ffi.new("wt_fit_state *")
    scene._begin_edit()
    renderer._committed = None
    try:
        renderer._fits += 1
        renderer._call(lib.wt_fit_create, scene._pointer, desc, made)
        while True:
            renderer._committed = None  # `progress` may have rendered
            call(lib.wt_fit_step, made[0], renderer._reporter(None).pointer[0], state)
            now = FitState(**to_python(state[0]))
            if progress:
                progress(now)
            if now.done:
                return now
    finally:
        lib.wt_fit_destroy(made[0])
        renderer._fits -= 1
