"""A Vulkan path tracer: load or build a scene, edit it, render it to arrays, take gradients."""

from ._c import (
    DeviceError,
    Error,
    FileError,
    InvalidArgumentError,
    InvalidDataError,
    LimitError,
    NotFoundError,
    OutOfMemoryError,
    UnsupportedError,
    version,
)
from .asset import Asset, load
from .gradients import FitState, Gradient, fit, gradient
from .images import load_image, save_image, studio
from .objects import Camera, Image, Instance, Light, Material, Mesh, look_at, place
from .renderer import Renderer, devices
from .scene import Objects, Scene

__version__ = version()
__all__ = [
    "Asset",
    "Camera",
    "DeviceError",
    "Error",
    "FileError",
    "FitState",
    "Gradient",
    "Image",
    "Instance",
    "InvalidArgumentError",
    "InvalidDataError",
    "Light",
    "LimitError",
    "Material",
    "Mesh",
    "NotFoundError",
    "Objects",
    "OutOfMemoryError",
    "Renderer",
    "Scene",
    "UnsupportedError",
    "devices",
    "fit",
    "gradient",
    "load",
    "load_image",
    "look_at",
    "place",
    "save_image",
    "studio",
]
