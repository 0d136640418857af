"""Recovers a ball's material from one picture, by gradient descent with Adam."""

import numpy as np
import wavetrace as wt

scene, renderer = wt.Scene(), wt.Renderer(size=(24, 24), spp=16)
scene.set_environment(image=scene.add_image(wt.studio()))
scene.add_camera(transform=wt.look_at([0, 1, 2.5], [0, 0, 0]))
paint = scene.add_material(base_color=[0.8, 0.3, 0.1], roughness=0.3, metallic=1)
scene.add_instance(scene.add_mesh(shape="sphere"), paint)
target = renderer.render(scene, spp=512)

values, mean, square = np.array([0.5, 0.5, 0.5, 0.6]), np.zeros(4), np.zeros(4)
for step in range(1, 81):
    paint.update(base_color=values[:3], roughness=values[3])
    picture = renderer.render(scene, seed=step)
    found = wt.gradient(renderer, 2 * (picture - target), [paint]).materials[0]
    slope = np.array([*found["base_color"], found["roughness"]])
    mean, square = 0.7 * mean + 0.3 * slope, 0.9 * square + 0.1 * slope**2
    move = mean / (1 - 0.7**step) / (np.sqrt(square / (1 - 0.9**step)) + 1e-12)
    values = np.clip(values - 0.05 * 0.97**step * move, 0.04, 1)

print(*values.round(3))  # wt.fit() does all of this in one call
