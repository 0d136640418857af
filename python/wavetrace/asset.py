"""Scenes from files, with the choices that `wavetrace render` makes for them."""

import os
from collections.abc import Mapping

from ._c import Data, Progress, Reporter, call, ffi, from_text, lib, to_text
from ._options import Options, require
from .scene import Scene


class Asset(Scene):
    """A scene that load() has read."""

    def __init__(
        self, path: str | os.PathLike[str], progress: Progress | None, keywords: dict[str, object]
    ) -> None:
        require({k: v for k, v in keywords.items() if k != "size"}, ("load", "view"))
        self._keywords = keywords
        options, reporter = Options(keywords), Reporter(progress)
        options.pointer.load.progress = reporter.pointer[0]
        made = ffi.new("wt_job **")
        try:
            call(lib.wt_job_open, from_text(path), options.pointer, made)
        finally:  # the job borrows its options, and Ctrl-C may come after it has opened
            self._job = ffi.gc(made[0], lambda job, _=(options, reporter): lib.wt_job_destroy(job))
        self._asset = lib.wt_job_asset(self._job)
        self._adopt(lib.wt_asset_scene(self._asset))

    def _list(self, which: int) -> list[str]:
        count = lib.wt_asset_count(self._asset, which)
        return [to_text(lib.wt_asset_item(self._asset, which, i)) for i in range(count)]

    @property
    def ignored(self) -> list[str]:
        """What the file asked for and did not get."""
        return self._list(lib.WT_ASSET_IGNORED)

    @property
    def variants(self) -> list[str]:
        return self._list(lib.WT_ASSET_VARIANTS)

    @property
    def animations(self) -> list[str]:
        return self._list(lib.WT_ASSET_ANIMATIONS)

    @property
    def duration(self) -> float:
        """The time of the last key, in seconds; 0 if nothing moves."""
        return float(lib.wt_asset_duration(self._asset))

    def set_time(self, seconds: float) -> None:
        """Poses what the file's animations move."""
        with self._lock:
            self._begin_edit()
            call(lib.wt_asset_set_time, self._asset, seconds)

    def _choose_view(self, keywords: Mapping[str, object], settings: Data) -> Data:
        options = Options({**self._keywords, **keywords})
        camera, size = ffi.new("wt_camera_desc *"), ffi.new("uint32_t[2]")
        call(lib.wt_job_view, self._job, options.pointer, camera, size, size + 1)
        settings.width, settings.height = size
        camera.name = ffi.NULL
        return camera


def load(
    path: str | os.PathLike[str], *, progress: Progress | None = None, **options: object
) -> Asset:
    """Reads a glTF, USD, OBJ, PLY or STL file.

    The options are `wavetrace render`'s for the scene, the lighting and the camera, with _ for -,
    and `subscene` for --scene. A model with no light gets the studio environment.
    """
    return Asset(path, progress, options)
