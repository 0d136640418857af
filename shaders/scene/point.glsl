// A point on a surface, as a material sees it.
#ifndef WT_SCENE_POINT_GLSL
#define WT_SCENE_POINT_GLSL

// What textures are looked up with.
struct wt_coordinates {
    vec2 uvs[4];     // a set that the mesh lacks repeats set 0
    vec4 color;      // vertex colour; 1 if there is none
    float footprint; // log2 of the ray cone's width in set 0's UV units; very low means level 0
};

// Vectors are in world space.
struct wt_point {
    uint material;
    wt_coordinates at;
    bool front;            // the ray arrives on the outside
    vec3 geometric_normal; // unit, on the side that the ray arrives on
    vec3 normal;           // unit, interpolated, negated on the back; may face away from the ray
    // Set only if wt_material_needs_tangents: glTF's tangent and bitangent, negated on the back.
    // They are of any length, perhaps zero, and need not be perpendicular to `normal`.
    vec3 tangent, bitangent;
    bool authored_tangents; // false if they follow dp/du and -dp/dv of the untransformed UVs
};

#endif
