"""The editable scene. The world is right-handed, +Y up, in metres; colour is linear Rec. 709."""

import operator
import threading
from collections.abc import Iterator, Mapping
from typing import Any, Generic

import numpy as np
from numpy.typing import ArrayLike

from ._c import Data, InvalidArgumentError, NotFoundError, call, ffi, from_text, lib
from ._fields import write_transform, write_vector
from .images import Array, give
from .objects import Camera, Image, Instance, Kind, Light, Material, Mesh


class Objects(Generic[Kind]):
    """A scene's objects of one kind, by position or by name. A removal moves the last one."""

    def __init__(self, scene: "Scene", kind: type[Kind], plural: str) -> None:
        self._scene, self._kind, self._plural = scene, kind, plural

    def __len__(self) -> int:
        with self._scene._lock:
            return int(getattr(lib.wt_scene_count(self._scene._pointer), self._plural))

    def __iter__(self) -> Iterator[Kind]:
        """Those that there are now, so they may be removed on the way."""
        with self._scene._lock:
            return iter([self[position] for position in range(len(self))])

    def __getitem__(self, key: int | str) -> Kind:
        scene, kind = self._scene, self._kind
        with scene._lock:
            if not isinstance(key, str):
                position = range(len(self))[operator.index(key)]
                at = getattr(lib, f"wt_scene_{kind._kind}_at")
                return kind(scene, at(scene._pointer, position))
            if not hasattr(kind, "name"):
                raise NotFoundError(f"{self._plural} have no names")
            found = ffi.new(f"wt_{kind._kind}_id *")
            call(kind._function("find"), scene._pointer, from_text(key), found)
            return kind(scene, found)


class Scene:
    """An empty scene, which is black until it has a light. Any thread may use it."""

    def __init__(self) -> None:
        made = ffi.new("wt_scene **")
        call(lib.wt_scene_create, made)
        self._adopt(ffi.gc(made[0], lib.wt_scene_destroy))

    def _adopt(self, pointer: Data) -> None:
        self._pointer = pointer
        self._lock = threading.RLock()
        self._edits = 0
        self._readers = 0  # the library's threads

    def _begin_edit(self) -> None:
        if self._readers:
            raise InvalidArgumentError("the scene cannot be edited during render_views()")
        self._edits += 1

    def _edit(self, function: Data, *arguments: object) -> None:
        with self._lock:
            self._begin_edit()
            call(function, self._pointer, *arguments)

    def _add(self, kind: type[Kind], values: Mapping[str, Any]) -> Kind:
        desc, made = kind._defaults(), ffi.new(f"wt_{kind._kind}_id *")
        kept = kind._fill(desc, values, self)
        self._edit(kind._function("add"), desc, made)
        kept.clear()
        return kind(self, made)

    @property
    def images(self) -> Objects[Image]:
        return Objects(self, Image, "images")

    @property
    def meshes(self) -> Objects[Mesh]:
        return Objects(self, Mesh, "meshes")

    @property
    def materials(self) -> Objects[Material]:
        return Objects(self, Material, "materials")

    @property
    def instances(self) -> Objects[Instance]:
        return Objects(self, Instance, "instances")

    @property
    def lights(self) -> Objects[Light]:
        return Objects(self, Light, "lights")

    @property
    def cameras(self) -> Objects[Camera]:
        return Objects(self, Camera, "cameras")

    def add_image(self, pixels: ArrayLike) -> Image:
        made = ffi.new("wt_image_id *")
        self._edit(lib.wt_scene_add_image, give(pixels, "the image", rgba=True), made)
        return Image(self, made)

    def add_mesh(
        self, positions: ArrayLike | None = None, indices: ArrayLike | None = None, **values: Any
    ) -> Mesh:
        """Triangles that wind counter-clockwise, or with no arrays shape="sphere" or "disk"."""
        if positions is not None and indices is None:
            raise InvalidArgumentError("positions need indices, three for each triangle")
        return self._add(Mesh, {"positions": positions, "indices": indices, **values})

    def add_material(self, **values: Any) -> Material:
        """What is not given is glTF's default: white, fully metallic and fully rough."""
        return self._add(Material, values)

    def add_instance(self, mesh: Mesh, material: Material, **values: Any) -> Instance:
        return self._add(Instance, {"mesh": mesh, "material": material, **values})

    def add_light(self, type: str, **values: Any) -> Light:
        """A "point", "spot", "directional", "sphere", "rectangle" or "disk", facing its -Z."""
        return self._add(Light, {"type": type, **values})

    def add_camera(self, **values: Any) -> Camera:
        return self._add(Camera, values)

    def set_environment(
        self, color: ArrayLike = 1, image: Image | None = None, rotation: ArrayLike | None = None
    ) -> None:
        """Light from far away: `color` times a latitude-longitude image, turned by a transform."""
        desc = ffi.new("wt_environment_desc *", lib.wt_environment_defaults())
        write_vector(desc.color, color, "color")
        if image is not None:
            desc.image = Image._id_of(image, self)
        if rotation is not None:
            write_transform(desc.rotation, rotation)
        self._edit(lib.wt_scene_set_environment, desc)

    @property
    def environment_color(self) -> tuple[float, ...]:
        with self._lock:
            return tuple(lib.wt_scene_get_environment(self._pointer).color)

    def bounds(self) -> Array:
        """The lowest and the highest corner of what is visible."""
        with self._lock:
            extent = lib.wt_scene_measure(self._pointer)
        return np.array([list(extent.lower), list(extent.upper)])

    def identify(self, label: int) -> Instance | Light | None:
        """What a value of the "instance" output stands for, if nothing was edited since."""
        with self._lock:
            found = lib.wt_scene_identify(self._pointer, int(label))
        if found.instance.generation:
            return Instance(self, found.instance)
        return Light(self, found.light) if found.light.generation else None

    def _choose_view(self, keywords: Mapping[str, object], settings: Data) -> Data:
        """The camera that the view options choose. Sets the size, if they leave it open."""
        if given := [keyword for keyword in keywords if keyword not in ("size", "camera")]:
            raise InvalidArgumentError(f"{given[0]!r} needs a loaded scene; here, edit a Camera")
        if not len(self.cameras):
            raise InvalidArgumentError("the scene has no camera; give it one with add_camera()")
        which: Any = keywords.get("camera", 0)
        return self.cameras[which]._view(settings)
