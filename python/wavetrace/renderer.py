"""Rendering scenes to arrays."""

import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any, Literal, Self

import numpy as np

from ._c import (
    Data,
    InvalidArgumentError,
    Progress,
    Reporter,
    call,
    callback,
    choose,
    ffi,
    is_forked,
    lib,
    log,
    to_python,
)
from ._options import Options, kind_of, require
from .images import Array, new_image, take
from .objects import Camera
from .scene import Scene

_MOST_REQUESTS = 256
_WAIT_SECONDS = 0.05


def devices() -> list[dict[str, Any]]:
    """The Vulkan devices, best first. A position is what Renderer's `device` takes."""
    infos, count = ffi.new("wt_device_info[]", lib.WT_MAX_DEVICES), ffi.new("uint32_t *")
    call(lib.wt_device_list, infos, len(infos), count)
    return [to_python(infos[i]) for i in range(min(count[0], len(infos)))]


def _aov(name: str) -> int:
    return choose("wt_aov", "WT_AOV_", name, "output")


def _require_scene(scene: object) -> None:
    if not isinstance(scene, Scene):
        raise InvalidArgumentError(f"{scene!r} is no Scene; load() makes one from a file")


@dataclass
class Request:
    """What one set of keywords asks for."""

    settings: Data
    view: dict[str, object]
    samples: int
    denoise: bool

    def aim(self, scene: Scene, camera: Camera | int | str | None) -> tuple[Data, Data]:
        """The camera and the settings to commit."""
        settings = ffi.new("wt_render_settings *", self.settings)
        if settings.shadow_catcher and isnan(settings.ground_height):
            settings.ground_height = scene.bounds()[0, 1]
        if not isinstance(camera, Camera):
            chosen = {} if camera is None else {"camera": camera}
            return scene._choose_view(self.view | chosen, settings), settings
        require({k: v for k, v in self.view.items() if k != "size"}, ())
        return camera._view(settings), settings


def _close(device: Data, renderer: Data, lock: "threading.RLock") -> None:
    # At exit, a daemon thread may still be rendering.
    if not is_forked() and lock.acquire(blocking=False):
        lib.wt_renderer_destroy(renderer[0])
        lib.wt_device_destroy(device[0])
        lock.release()


class Renderer:
    """Opens a device, the best by default. Keep it: it follows a scene's edits cheaply.

    The options are `wavetrace render`'s for the device, and defaults for render(). Calls from
    several threads take turns.
    """

    def __init__(self, **options: object) -> None:
        require(options, ("device", "render"))
        self._defaults = {k: v for k, v in options.items() if kind_of(k) == "render"}
        self._requests: dict[str, Request] = {}
        self._lock = threading.RLock()
        self._quiet = threading.local()
        self._committed: tuple[Scene, int, Data, Data] | None = None
        self._denoise = False
        self._busy = False  # the lock lets a callback in, since that runs on the caller's thread
        self._fits = 0
        parsed = Options(options)
        desc = ffi.new("wt_device_desc *", lib.wt_options_device(parsed.pointer))
        desc.log = log[0]
        self._device, self._renderer = ffi.new("wt_device **"), ffi.new("wt_renderer **")
        self._finalizer = weakref.finalize(self, _close, self._device, self._renderer, self._lock)
        call(lib.wt_device_create, desc, self._device)
        call(lib.wt_renderer_create, self._device[0], self._renderer)
        self.device: dict[str, Any] = to_python(lib.wt_device_get_info(self._device[0])[0])

    def close(self) -> None:
        """Frees the device now, and not when the renderer is collected."""
        with self._lock:
            if self._busy or self._fits:
                raise InvalidArgumentError("a callback cannot close its own renderer")
            self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> Data:
        if not self._finalizer.alive:
            raise InvalidArgumentError("the renderer is closed")
        if self._busy:
            raise InvalidArgumentError(
                "a callback cannot use its own renderer; for previews, call add_samples() in a loop"
            )
        return self._renderer[0]

    def _call(self, function: Data, *arguments: object) -> None:
        with self._lock:
            renderer = self._open()
            try:
                self._busy = True
                call(function, renderer, *arguments)
            finally:
                self._busy = False

    def _reporter(self, progress: Progress | None) -> Reporter:
        if progress:
            return Reporter(progress)
        if not hasattr(self._quiet, "reporter"):
            self._quiet.reporter = Reporter(None)
        reporter: Reporter = self._quiet.reporter
        return reporter

    def _request(self, keywords: Mapping[str, object]) -> Request:
        key = repr({k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in keywords.items()})
        if key not in self._requests:
            require(keywords, ("render", "view"))
            merged = {**self._defaults, **keywords}
            options = Options(merged)
            options.check()
            if len(self._requests) == _MOST_REQUESTS:
                self._requests.clear()
            self._requests[key] = Request(
                lib.wt_options_settings(options.pointer),
                {k: v for k, v in merged.items() if k == "size" or kind_of(k) == "view"},
                options.pointer.samples,
                options.pointer.denoiser == lib.WT_DENOISER_OIDN,
            )
        return self._requests[key]

    def _commit(self, scene: Scene, camera: Data, settings: Data, next_frame: bool = False) -> None:
        self._open()
        self._committed = None
        function = lib.wt_renderer_next_frame if next_frame else lib.wt_renderer_commit
        with scene._lock:
            self._call(function, scene._pointer, camera, settings)
            self._committed = (scene, scene._edits, camera, settings)

    def _last_commit(self, what: str) -> tuple[Scene, Data, Data]:
        if not self._committed:
            raise InvalidArgumentError(f"{what} needs a picture: call render() first")
        scene, edits, camera, settings = self._committed
        if scene._edits != edits:
            raise InvalidArgumentError(f"{what} needs the scene as it was rendered; it was edited")
        return scene, camera, settings

    def render(
        self,
        scene: Scene,
        camera: Camera | int | str | None = None,
        *,
        next_frame: bool = False,
        progress: Progress | None = None,
        **options: object,
    ) -> Array:
        """Radiance, as (height, width, 3) float32.

        The options are `wavetrace render`'s, with _ for -: size=(640, 480), spp=64, aov=["alpha"].
        `next_frame` keeps what the last frames have learnt, for `restir`, `nrc` and `preset`.
        """
        _require_scene(scene)
        with self._lock:
            request = self._request(options)
            with scene._lock:
                self._commit(scene, *request.aim(scene, camera), next_frame)
            self._denoise = request.denoise
            return self.add_samples(request.samples, progress=progress)

    def add_samples(self, spp: int, *, progress: Progress | None = None) -> Array:
        """Refines the last picture, also one that was interrupted, and returns it."""
        with self._lock:
            reporter = self._reporter(progress)
            self._call(lib.wt_renderer_render, spp, reporter.pointer[0])
            return take(self._color())

    def _color(self) -> Data:
        image = new_image()
        self._call(lib.wt_renderer_read, lib.WT_AOV_COLOR, image)
        if self._denoise:
            guides = ffi.gc(ffi.new("wt_guides *"), lib.wt_guides_release)
            self._call(lib.wt_renderer_read_guides, guides)
            call(lib.wt_denoise, image, guides, self._reporter(None).pointer[0])
        return image

    def _read(self, aov: int) -> Data:
        if aov == lib.WT_AOV_COLOR:
            return self._color()
        image = new_image()
        self._call(lib.wt_renderer_read, aov, image)
        return image

    def read(self, aov: str) -> Array:
        """An output of the last picture. "instance" and "material" are uint32 labels.

        Those that are summed from the samples, such as "alpha", must be in render()'s `aov`.
        """
        which = _aov(aov)
        if which in (lib.WT_AOV_MOTION, lib.WT_AOV_CRYPTOMATTE):
            method = "motion" if which == lib.WT_AOV_MOTION else "mattes"
            raise InvalidArgumentError(f"{aov} is read with Renderer.{method}()")
        with self._lock:
            array = take(self._read(which))
        labels = which in (lib.WT_AOV_INSTANCE, lib.WT_AOV_MATERIAL)
        return array.astype(np.uint32) if labels else array

    def mattes(self, of: str = "instance") -> tuple[Array, Array]:
        """The labels that each pixel's samples hit, and their shares. Needs aov=["cryptomatte"]."""
        with self._lock:
            if not self._committed:
                raise InvalidArgumentError("mattes() needs a picture: call render() first")
            settings = self._committed[3]
            mattes = np.zeros((settings.height, settings.width, 2, lib.WT_MATTE_IDS), np.uint32)
            self._call(lib.wt_renderer_read_mattes, _aov(of), ffi.from_buffer("wt_matte[]", mattes))
        return mattes[:, :, 0], mattes[:, :, 1].view(np.float32)

    def motion(self, advance: Callable[[], Camera | None]) -> Array:
        """Pixels right and down that each point goes when `advance` edits the scene.

        It returns the later moment's camera, or None if that is as it was.
        """

        def pose(_: Data, later: Data, __: Data) -> int:
            if isinstance(moved := advance(), Camera):
                later[0] = moved._view(settings)[0]
            return 0

        with self._lock:
            scene, camera, settings = self._last_commit("motion()")
            signature = "wt_status(void *, wt_camera_desc *, wt_error *)"
            hook, image = callback(signature, pose, lib.WT_ERROR_CANCELLED), new_image()
            with scene._lock:
                self._call(lib.wt_renderer_read_motion, scene._pointer, camera, [hook], image)
            return take(image)

    def meter(self) -> float:
        """The exposure, in stops, that brings the last picture to middle grey."""
        exposure = ffi.new("float *")
        self._call(lib.wt_renderer_meter, exposure)
        return float(exposure[0])

    def display(self, tonemap: str = "neutral", exposure: float | Literal["auto"] = 0) -> Array:
        """The last picture as (height, width, 4) uint8 sRGB."""
        exposure = self.meter() if exposure == "auto" else exposure
        curve, image = choose("wt_tonemap", "WT_TONEMAP_", tonemap, "tone map"), new_image()
        with self._lock:
            if not (self._denoise and self._committed):
                self._call(lib.wt_renderer_display, curve, exposure, image)
                return take(image)
            settings = self._committed[3]
            clear = settings.transparent or settings.shadow_catcher
            alpha = self._read(lib.WT_AOV_ALPHA) if clear else ffi.NULL
            self._call(lib.wt_renderer_display_image, self._color(), alpha, curve, exposure, image)
            return take(image)

    def render_views(
        self,
        scene: Scene,
        cameras: Sequence[Camera | int | str],
        *,
        aov: Sequence[str] = ("color",),
        progress: Progress | None = None,
        **options: object,
    ) -> dict[str, Array]:
        """Many views in one go. Each output is (views, height, width, channels) float32."""
        _require_scene(scene)
        if not cameras:
            raise InvalidArgumentError("render_views() needs a camera")
        names = [aov] if isinstance(aov, str) else list(aov)
        with self._lock, scene._lock:
            request = self._request({**options, "aov": names})
            if request.denoise:
                raise InvalidArgumentError("render_views() cannot use the denoiser 'oidn'")
            _, settings = request.aim(scene, cameras[0])
            shape = (len(cameras), settings.height, settings.width)
            arrays = {n: np.empty((*shape, lib.wt_aov_channels(_aov(n))), "f4") for n in names}
            outputs = [(_aov(n), ffi.from_buffer("float[]", a), a.size) for n, a in arrays.items()]
            views = [request.aim(scene, camera)[0] for camera in cameras]
            parts = (
                ffi.new("wt_camera_desc[]", [view[0] for view in views]),
                ffi.new("wt_views_output[]", outputs),
            )
            desc = [parts[0], len(cameras), request.samples, parts[1], len(outputs)]
            self._committed = None
            self._run_views(scene, settings, ffi.new("wt_views_desc *", desc), progress)
        return arrays

    def _run_views(
        self, scene: Scene, settings: Data, desc: Data, progress: Progress | None
    ) -> None:
        views, ended = ffi.new("wt_views **"), ffi.new("bool *")
        self._open()
        try:
            scene._readers += 1
            self._call(lib.wt_renderer_start_views, scene._pointer, settings, desc, views)
            self._busy = True
            while not ended[0]:
                call(lib.wt_views_wait, views[0], _WAIT_SECONDS, ended)
                if progress:
                    progress(lib.wt_views_progress(views[0]))
        finally:
            lib.wt_views_destroy(views[0])
            self._busy = False
            scene._readers -= 1

    @property
    def stats(self) -> dict[str, Any]:
        """The fields of wt_render_stats, since the last picture began."""
        with self._lock:
            stats: dict[str, Any] = to_python(lib.wt_renderer_stats(self._open()))
        times = enumerate(stats["stage_ms"])
        stats["stage_ms"] = {ffi.string(lib.wt_stage_name(i)).decode(): ms for i, ms in times}
        return stats
