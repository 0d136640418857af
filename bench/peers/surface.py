"""Sorts a glTF material into the few kinds that Mitsuba has a plugin for."""

from dataclasses import dataclass
from typing import Literal

from glb import Json, extension

Kind = Literal["diffuse", "plastic", "metal", "glass", "thin glass"]
Color = tuple[float, ...]

KNOWN_EXTENSIONS = {
    f"KHR_materials_{name}"
    for name in ("emissive_strength", "ior", "specular", "transmission", "volume")
}


@dataclass(frozen=True)
class Surface:
    """Materials that compare equal look the same, so their meshes can be merged."""

    kind: Kind
    color: Color
    texture: int | None
    roughness: float
    ior: float
    opacity: float
    emission: Color


def read_surface(material: Json) -> Surface:
    """Refuses a material that the conversion would get wrong."""
    pbr = material.get("pbrMetallicRoughness", {})
    *color, alpha = pbr.get("baseColorFactor", [1, 1, 1, 1])
    metallic = pbr.get("metallicFactor", 1)
    specular = extension(material, "KHR_materials_specular").get("specularFactor", 1)
    transmission = extension(material, "KHR_materials_transmission").get("transmissionFactor", 0)
    strength = extension(material, "KHR_materials_emissive_strength").get("emissiveStrength", 1)
    emission = tuple(strength * c for c in material.get("emissiveFactor", [0, 0, 0]))
    roughness = pbr.get("roughnessFactor", 1)

    kind: Kind = "plastic" if specular else "diffuse"
    if metallic:
        kind = "metal"
    elif transmission:
        solid = extension(material, "KHR_materials_volume").get("thicknessFactor", 0) > 0
        kind = "glass" if solid else "thin glass"

    unsupported = set(material.get("extensions", {})) - KNOWN_EXTENSIONS
    unsupported |= {"normalTexture", "emissiveTexture"} & set(material)
    unsupported |= {"metallicRoughnessTexture"} & set(pbr)
    unsupported |= {"attenuationDistance"} & set(extension(material, "KHR_materials_volume"))
    if not {metallic, specular, transmission} <= {0, 1}:
        unsupported.add("a fractional metallic, specular or transmission factor")
    if material.get("alphaMode") == "MASK":
        unsupported.add("an alpha mask")
    if any(emission) and material.get("doubleSided"):
        unsupported.add("double-sided emission")
    if kind == "thin glass" and roughness:
        unsupported.add("rough thin glass")
    if unsupported:
        causes = ", ".join(sorted(unsupported))
        raise ValueError(f'material "{material.get("name", "")}": cannot convert {causes}')

    return Surface(
        kind,
        tuple(color),
        pbr.get("baseColorTexture", {}).get("index"),
        roughness,
        extension(material, "KHR_materials_ior").get("ior", 1.5),
        alpha if material.get("alphaMode") == "BLEND" else 1,
        emission,
    )
