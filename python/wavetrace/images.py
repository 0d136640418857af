"""Pictures as NumPy arrays, rows from the top: to and from the library, and files."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._c import Data, InvalidArgumentError, call, ffi, from_text, lib

Array: TypeAlias = NDArray[Any]

_TYPES = {lib.WT_PIXEL_U8: np.uint8, lib.WT_PIXEL_U16: np.uint16, lib.WT_PIXEL_F32: np.float32}


def new_image() -> Data:
    """An empty wt_image, whose pixels are freed with it."""
    return ffi.gc(ffi.new("wt_image *"), lib.wt_image_release)


def take(image: Data) -> Array:
    """Moves the pixels into an array, without a copy. One channel has no axis."""
    owner = ffi.new("wt_image *", image[0])
    size = lib.wt_image_bytes(owner)
    image.pixels = ffi.NULL
    pixels = ffi.gc(owner.pixels, lambda _: lib.wt_image_release(owner), size)
    shape = (owner.height, owner.width, owner.channels)[: 2 if owner.channels == 1 else 3]
    return np.frombuffer(ffi.buffer(pixels, size), _TYPES[owner.type]).reshape(shape)


def _inspect(pixels: ArrayLike, what: str) -> tuple[Array, int]:
    """The pixels with an axis of channels, and the wt_pixel_type that holds them."""
    if isinstance(pixels, str | os.PathLike):
        raise InvalidArgumentError(f"{what} is a path, not an array; load_image() reads a file")
    array = np.asarray(pixels)
    shape = array.shape
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4:
        raise InvalidArgumentError(f"{what} has the shape {shape}, not (height, width, 1 to 4)")
    if array.dtype.kind not in "fb" and array.dtype not in (np.uint8, np.uint16):
        raise InvalidArgumentError(f"{what} holds {array.dtype}, not floats, uint8 or uint16")
    return array, next((k for k, t in _TYPES.items() if array.dtype == t), lib.WT_PIXEL_F32)


def give(pixels: ArrayLike, what: str, *, rgba: bool = False) -> Data:
    """A copy as a wt_image. With `rgba`, grey is repeated and a missing alpha is opaque."""
    array, kind = _inspect(pixels, what)
    height, width, given = array.shape
    image = new_image()
    call(lib.wt_image_allocate, image, width, height, 4 if rgba else given, kind)
    memory = ffi.buffer(image.pixels, lib.wt_image_bytes(image))
    copy: Array = np.frombuffer(memory, _TYPES[kind]).reshape(height, width, -1)
    if given == image.channels:
        copy[...] = array
        return image
    for channel in range(3):  # NumPy is several times slower with the channels as its inner loop
        copy[..., channel] = array[..., channel if given == 3 else 0]
    opaque = 1 if kind == lib.WT_PIXEL_F32 else np.iinfo(copy.dtype).max
    copy[..., 3] = opaque if given % 2 else array[..., -1]
    return image


def load_image(path: str | os.PathLike[str]) -> Array:
    """Four channels: floats from EXR, PFM and Radiance files, else uint8 or uint16."""
    image = new_image()
    call(lib.wt_image_load, from_text(path), image)
    return take(image)


def save_image(path: str | os.PathLike[str], pixels: ArrayLike) -> None:
    """Writes uint8 to a .png or .jpg, or floats to an .exr or .pfm. A fourth channel is alpha."""
    array, kind = _inspect(pixels, "the picture")
    if kind == lib.WT_PIXEL_F32 and os.fsdecode(path).lower().endswith((".png", ".jpg", ".jpeg")):
        raise InvalidArgumentError(
            f"{os.fsdecode(path)} takes bytes, not floats; Renderer.display() tone-maps a picture"
        )
    height, width, channels = array.shape
    memory, name = ffi.from_buffer(np.require(array, _TYPES[kind], ("C", "A"))), from_text(path)
    image = ffi.new("wt_image *", [width, height, channels, kind, memory])
    letters = from_text(("Y", "YA", "RGB", "RGBA")[image.channels - 1])
    layer = ffi.new("wt_image_layer *", {"image": image, "channels": letters})
    output = ffi.new("wt_image_output *", {"path": name, "layers": layer, "layer_count": 1})
    call(lib.wt_image_save_all, output, 1)


def studio() -> Array:
    """The neutral environment that a model with no light of its own gets."""
    image = new_image()
    call(lib.wt_image_studio, image)
    return take(image)
