"""Keyword arguments as the options of `wavetrace render`, parsed by the library's own table."""

import os
from collections.abc import Mapping

import numpy as np

from ._c import Data, InvalidArgumentError, call, ffi, from_text, lib, log

COMMAND = lib.WT_COMMAND_RENDER
_SETTINGS = range(
    ffi.offsetof("wt_options", "render"),
    ffi.offsetof("wt_options", "render") + ffi.sizeof("wt_render_settings"),
)


def _find(keyword: str) -> Data:
    name = "scene" if keyword == "subscene" else keyword.replace("_", "-")
    option = lib.wt_option_find(COMMAND, from_text(name))
    if not option:
        raise InvalidArgumentError(f"unknown option {keyword!r}")
    return option


def kind_of(keyword: str) -> str:
    """Which call an option belongs to: "load", "view", "render", "device" or "file"."""
    option = _find(keyword)
    if keyword in ("mpi", "camera_path", "turntable", "shutter"):
        return "file"
    if option.group == lib.WT_GROUP_DEVICE:
        return "device"
    if option.offset in _SETTINGS or keyword in ("spp", "preset", "denoiser"):
        return "render"
    if option.group in (lib.WT_GROUP_SCENE, lib.WT_GROUP_LIGHTING):
        return "load"
    return "view" if option.group == lib.WT_GROUP_CAMERA else "file"


def require(keywords: Mapping[str, object], kinds: tuple[str, ...]) -> None:
    homes = {
        "load": "goes to load()",
        "view": "goes to load(), or to render() with a loaded scene and no Camera",
        "render": "goes to Renderer() or render()",
        "device": "goes to Renderer()",
        "file": "belongs to the command line",
    }
    for keyword in keywords:
        if (kind := kind_of(keyword)) not in kinds:
            raise InvalidArgumentError(f"the option {keyword!r} {homes[kind]}")


def _format(option: Data, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        switch = option.type == lib.WT_OPTION_CHOICE and not option.implied
        return ("off", "on")[int(value)] if switch else str(value).lower()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, list | tuple | np.ndarray):
        separator = "x" if option.type == lib.WT_OPTION_SIZE else ","
        return separator.join(_format(option, item) for item in value)
    return str(value).replace("_", "-") if option.choices else str(value)


class Options:
    """A wt_options, with the text that it borrows. None leaves an option at its default."""

    def __init__(self, keywords: Mapping[str, object]) -> None:
        self.pointer = ffi.new("wt_options *", lib.wt_options_defaults(COMMAND))
        self.pointer.load.log = log[0]
        self.pointer.render.edits = lib.wt_render_defaults().edits
        self._texts: list[Data] = []
        for keyword, value in keywords.items():
            option = _find(keyword)
            repeated = keyword == "variant" and isinstance(value, list | tuple)
            for item in value if repeated and isinstance(value, list | tuple) else [value]:
                if item is not None and (text := _format(option, item)):
                    self._texts.append(from_text(text))
                    call(lib.wt_options_set, self.pointer, COMMAND, option.name, self._texts[-1])

    def check(self) -> None:
        """Refuses the pairs that the command does. Every picture can be a PNG file."""
        self._texts.append(from_text("picture.png"))
        self.pointer.output = self._texts[-1]
        call(lib.wt_options_check, self.pointer, COMMAND)
