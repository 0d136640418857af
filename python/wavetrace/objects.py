"""The objects of a scene. Each is a handle: setting an attribute edits the scene.

The attributes are the fields of the C descriptors, whose headers give their units.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._c import Data, InvalidArgumentError, call, choose, ffi, lib, to_python, words
from ._fields import Choice, Field, Flag, Number, Record, Text, Transform, Vector, read_transform
from .images import Array, give, take

if TYPE_CHECKING:
    from .scene import Scene


def look_at(position: ArrayLike, target: ArrayLike) -> Array:
    """The transform of a camera or light at `position` that faces `target`, with +Y up."""
    points = [np.asarray(point, float).reshape(3).tolist() for point in (position, target)]
    return read_transform(lib.wt_transform_look_at(*points))


def place(position: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """The transform that scales, by one number or three, and then moves."""
    matrix = np.identity(4)
    matrix[:3, :3] *= np.asarray(scale, float)
    matrix[:3, 3] = position
    return matrix


class Object:
    __slots__ = ("_id", "scene")
    _kind: ClassVar[str]

    def __init__(self, scene: "Scene", identity: Data) -> None:
        self.scene = scene
        self._id: tuple[int, int] = (identity.index, identity.generation)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and (self.scene, self._id) == (other.scene, other._id)

    def __hash__(self) -> int:
        return hash((self._kind, self._id))

    def __repr__(self) -> str:
        name = getattr(self, "name", "") if self.exists else "removed"
        return f"<{type(self).__name__} {self._id[0]} {name!r}>"

    @property
    def exists(self) -> bool:
        with self.scene._lock:
            return bool(self._function("get")(self.scene._pointer, self._id))

    def update(self, **values: Any) -> None:
        """Sets several attributes in one edit: all of them, or none."""
        with self.scene._lock:
            desc = ffi.new(f"wt_{self._kind}_desc *", self._describe()[0])
            kept = self._fill(desc, values, self.scene)
            self.scene._edit(self._function("set"), self._id, desc)
            kept.clear()

    def remove(self) -> None:
        """An image, mesh or material that is in use is refused."""
        self.scene._edit(self._function("remove"), self._id)

    @classmethod
    def _function(cls, verb: str) -> Data:
        return getattr(lib, f"wt_scene_{verb}_{cls._kind}")

    @classmethod
    def _defaults(cls) -> Data:
        return ffi.new(f"wt_{cls._kind}_desc *", getattr(lib, f"wt_{cls._kind}_defaults")())

    @classmethod
    def _fill(cls, desc: Data, values: Mapping[str, Any], scene: "Scene") -> list[Data]:
        kept: list[Data] = [scene]
        for name, value in values.items():
            field = vars(cls).get(name)
            if not isinstance(field, Field):
                known = ", ".join(n for n, f in vars(cls).items() if isinstance(f, Field))
                raise InvalidArgumentError(f"a {cls._kind} has no {name!r}; it has: {known}")
            field.write(desc, value, kept)
        return kept

    def _describe(self) -> Data:
        """Lasts while the scene's lock is held."""
        desc = self._function("get")(self.scene._pointer, self._id)
        if not desc:
            raise InvalidArgumentError(f"the {self._kind} has been removed")
        return desc

    @classmethod
    def _id_of(cls, item: object, scene: "Scene") -> tuple[int, int]:
        if not isinstance(item, cls) or item.scene is not scene:
            what = "an array" if isinstance(item, np.ndarray) else repr(item)
            raise InvalidArgumentError(
                f"{what} is no {cls._kind} of this scene; add_{cls._kind}() makes one"
            )
        return item._id


Kind = TypeVar("Kind", bound=Object)


class Reference(Field[Kind, Kind], Generic[Kind]):
    def __init__(self, kind: type[Kind]) -> None:
        self.kind = kind

    def read(self, value: Data, item: Object) -> Kind:
        return self.kind(item.scene, value)

    def write(self, desc: Data, value: Kind, kept: list[Data]) -> None:
        setattr(desc, self.name, self.kind._id_of(value, kept[0]))


class Image(Object):
    __slots__ = ()
    _kind = "image"

    @property
    def pixels(self) -> Array:
        """Four channels. Floats are linear; integers are sRGB where glTF says so."""
        copy = ffi.new("wt_image *")
        with self.scene._lock:
            own = self._describe()
            call(lib.wt_image_allocate, copy, own.width, own.height, own.channels, own.type)
            ffi.memmove(copy.pixels, own.pixels, lib.wt_image_bytes(own))
        array = take(copy)
        array.flags.writeable = False  # a change to this copy would be lost
        return array

    @pixels.setter
    def pixels(self, pixels: ArrayLike) -> None:
        self.scene._edit(lib.wt_scene_set_image, self._id, give(pixels, "the image", rgba=True))

    def update(self, **values: Any) -> None:
        for name, value in values.items():
            setattr(self, name, value)


class Rows(Field[Array | None, ArrayLike | None]):
    """A mesh's array, with one row for each vertex or triangle."""

    def __init__(self, columns: int, counter: str = "vertex_count") -> None:
        self.columns, self.counter = columns, counter
        self.indexes = counter == "triangle_count"

    def read(self, value: Data, item: Object) -> Array | None:
        if not value:
            return None
        size = 4 * self.columns * getattr(item._describe(), self.counter)
        kind = np.uint32 if self.indexes else np.float32
        return np.frombuffer(ffi.buffer(value, size)[:], kind).reshape(-1, self.columns)

    def convert(self, desc: Data, value: ArrayLike | None, kept: list[Data]) -> Data:
        if value is None:
            return ffi.NULL
        array = np.asarray(value)
        if self.name == "colors" and array.dtype == np.uint8:
            raise InvalidArgumentError("colors are linear floats from 0 to 1, not uint8")
        if self.name == "colors" and array.ndim == 2 and array.shape[1] == 3:
            array = np.column_stack([array, np.ones(len(array))])
        if array.ndim != 2 or array.shape[1] != self.columns:
            raise InvalidArgumentError(
                f"{self.name} has the shape {array.shape}, not (rows, {self.columns})"
            )
        if self.name in ("positions", "indices"):
            setattr(desc, self.counter, len(array))
        elif len(array) != desc.vertex_count:
            raise InvalidArgumentError(
                f"{self.name} has {len(array)} rows, but there are {desc.vertex_count} vertices"
            )
        whole = array.dtype.kind in "iu"
        doubtful = self.indexes and array.size and array.dtype != np.uint32
        if doubtful and not (whole and 0 <= array.min() <= array.max() < 2**32):
            raise InvalidArgumentError("indices are whole numbers from 0, one for each corner")
        packed = np.ascontiguousarray(array, np.uint32 if self.indexes else np.float32)
        kept.append(ffi.from_buffer("uint32_t[]" if self.indexes else "float[]", packed))
        return kept[-1]

    def write(self, desc: Data, value: ArrayLike | None, kept: list[Data]) -> None:
        setattr(desc, self.name, self.convert(desc, value, kept))


class UvSets(Field[list[Array | None], ArrayLike | Sequence[ArrayLike | None] | None]):
    """One array of (vertices, 2), or a list of them."""

    def __init__(self) -> None:
        self.rows = Rows(2)
        self.rows.name = "uvs"

    def read(self, value: Data, item: Object) -> list[Array | None]:
        return [self.rows.read(uvs, item) for uvs in value]

    def write(self, desc: Data, value: Any, kept: list[Data]) -> None:
        single = value is None or (len(value) > 0 and np.ndim(value[0]) == 1)
        sets = [value] if single else list(value)
        if len(sets) > lib.WT_MAX_UV_SETS:
            raise InvalidArgumentError(f"a mesh has at most {lib.WT_MAX_UV_SETS} sets of uvs")
        sets += [None] * (lib.WT_MAX_UV_SETS - len(sets))
        desc.uvs = [self.rows.convert(desc, uvs, kept) for uvs in sets]


class Mesh(Object):
    __slots__ = ()
    _kind = "mesh"
    name = Text()
    shape = Choice("wt_shape", "WT_SHAPE_")
    positions = Rows(3)
    indices = Rows(3, "triangle_count")
    normals = Rows(3)
    tangents = Rows(4)
    uvs = UvSets()
    colors = Rows(4)
    tangents_follow_uvs = Flag()
    deforms = Flag()

    @classmethod
    def _defaults(cls) -> Data:
        return ffi.new("wt_mesh_desc *")

    @classmethod
    def _fill(cls, desc: Data, values: Mapping[str, Any], scene: "Scene") -> list[Data]:
        before = desc.vertex_count
        held = {n: getattr(desc, n) for n in ("normals", "tangents", "colors")}
        held["uvs"] = any(desc.uvs)
        ordered = dict(sorted(values.items(), key=lambda item: item[0] != "positions"))
        kept = super()._fill(desc, ordered, scene)
        stale = [name for name, old in held.items() if old and name not in values]
        if desc.vertex_count != before and stale:
            raise InvalidArgumentError(
                f"the number of vertices changes, so update() needs {', '.join(stale)} too"
            )
        return kept


class Textures(Field[dict[str, Any], Mapping[str, Any]]):
    """By slot, such as "base_color": None, an Image, or a dictionary of wt_texture's fields.

    Writing changes only the slots and fields that are given.
    """

    SLOTS = ("wt_texture_slot", "WT_TEXTURE_")
    CHOICES: ClassVar[dict[str, tuple[str, str]]] = {
        "wrap_u": ("wt_wrap", "WT_WRAP_"),
        "wrap_v": ("wt_wrap", "WT_WRAP_"),
        "filter": ("wt_filter", "WT_FILTER_"),
    }

    def read(self, value: Data, item: Object) -> dict[str, Any]:
        return {
            slot: to_python(value[i]) | {"image": Image(item.scene, value[i].image)}
            for slot, i in words(*self.SLOTS).items()
            if value[i].image.generation
        }

    def write(self, desc: Data, value: Mapping[str, Any], kept: list[Data]) -> None:
        for slot, given in value.items():
            texture = desc.textures[choose(*self.SLOTS, slot, "texture slot")]
            for name, part in (given if isinstance(given, Mapping) else {"image": given}).items():
                if name == "image":
                    texture.image = (0, 0) if part is None else Image._id_of(part, kept[0])
                elif name in self.CHOICES:
                    setattr(texture, name, choose(*self.CHOICES[name], part, name))
                elif name == "transform":
                    texture.transform = np.asarray(part, float).reshape(2, 3).tolist()
                elif name == "uv_set":
                    texture.uv_set = part
                else:
                    known = ", ".join(dict(ffi.typeof(texture).fields))
                    raise InvalidArgumentError(f"a texture has no {name!r}; it has: {known}")


class Material(Object):
    __slots__ = ()
    _kind = "material"
    name = Text()
    model = Choice("wt_material_model", "WT_MATERIAL_")
    double_sided = Flag()
    alpha_mode = Choice("wt_alpha_mode", "WT_ALPHA_")
    alpha_cutoff = Number()
    base_color = Vector()
    metallic = Number()
    roughness = Number()
    normal_scale = Number()
    emission = Vector()
    lamp = Flag()
    ior = Number()
    specular = Number()
    specular_color = Vector()
    transmission = Number()
    volume = Flag()
    attenuation_color = Vector()
    attenuation_distance = Number()
    dispersion = Number()
    clearcoat = Number()
    clearcoat_roughness = Number()
    clearcoat_normal_scale = Number()
    sheen_color = Vector()
    sheen_roughness = Number()
    iridescence = Number()
    iridescence_ior = Number()
    iridescence_thickness_nm = Vector()
    anisotropy = Number()
    anisotropy_rotation_radians = Number()
    diffuse_transmission = Number()
    diffuse_transmission_color = Vector()
    conductor_eta = Vector()
    conductor_k = Vector()
    textures = Textures()

    @property
    def label(self) -> int:
        """Its value in the "material" output."""
        return self._id[0] + 1


class Instance(Object):
    __slots__ = ()
    _kind = "instance"
    name = Text()
    mesh = Reference(Mesh)
    material = Reference(Material)
    transform = Transform()
    visible = Flag()
    moves = Flag()

    @property
    def label(self) -> int:
        """Its value in the "instance" output."""
        return self._id[0] + 1


class Light(Object):
    __slots__ = ()
    _kind = "light"
    name = Text()
    type = Choice("wt_light_type", "WT_LIGHT_")
    transform = Transform()
    visible = Flag()
    moves = Flag()
    color = Vector()
    intensity = Number()
    range = Number()
    inner_cone_radians = Number()
    outer_cone_radians = Number()
    angular_diameter_radians = Number()
    radius = Number()
    width = Number()
    height = Number()
    shaping = Record()


class Camera(Object):
    __slots__ = ()
    _kind = "camera"
    name = Text()
    projection = Choice("wt_projection", "WT_PROJECTION_")
    transform = Transform()
    vertical_fov_radians = Number()
    half_height = Number()
    aspect = Number()
    near_distance = Number()
    aperture_radius = Number()
    focus_distance = Number()
    shift = Vector()
    pixel_aspect = Number()

    def calibration(self, size: tuple[int, int]) -> tuple[Array, Array]:
        """OpenCV's 3x3 camera matrix for a picture of (width, height), and its 3x4 [R | t]."""
        with self.scene._lock:
            c = lib.wt_camera_calibration(self._describe(), *size)
        matrix = np.array([[c.fx, 0, c.cx], [0, c.fy, c.cy], [0, 0, 1]])
        return matrix, read_transform(c.to_camera)[:3]

    def _view(self, settings: Data) -> Data:
        """A copy of its descriptor. Sets the size, if the settings leave it open."""
        with self.scene._lock:
            desc = ffi.new("wt_camera_desc *", self._describe()[0])
        desc.name = ffi.NULL
        if not settings.width:
            lib.wt_options_usual_size(desc, settings)
        return desc
