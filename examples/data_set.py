"""Writes a randomised, labelled data set: pictures, depths, instance masks and bounding boxes."""

import sys
from pathlib import Path

import numpy as np
import wavetrace as wt

folder, count = Path(sys.argv[1]), int(sys.argv[2])
folder.mkdir(exist_ok=True)
random, scene, renderer = np.random.default_rng(1), wt.Scene(), wt.Renderer(size=(96, 72), spp=16)
scene.set_environment(image=scene.add_image(wt.studio()))
floor = scene.add_mesh([[-30, 0, 30], [30, 0, 30], [0, 0, -60]], [[0, 1, 2]])
scene.add_instance(floor, scene.add_material(base_color=0.5, metallic=0))
sphere, camera = scene.add_mesh(shape="sphere"), scene.add_camera()
balls = [scene.add_instance(sphere, scene.add_material(), moves=True) for _ in range(5)]

for index in range(count):
    for slot, ball in enumerate(balls):
        radius = random.uniform(0.2, 0.5)
        ball.transform = wt.place([slot - 2, radius, random.uniform(-1, 1)], radius)
        ball.material.update(base_color=random.random(3), metallic=random.integers(2))
        ball.material.roughness = random.uniform(0.1, 0.8)
    camera.transform = wt.look_at([random.uniform(-2, 2), random.uniform(1, 3), 6], [0, 0.3, 0])
    renderer.render(scene, camera, seed=index)
    wt.save_image(folder / f"{index}.png", renderer.display())
    mask = renderer.read("instance")
    seen = {ball.label: np.argwhere(mask == ball.label) for ball in balls}
    boxes = [[label, *at.min(0), *at.max(0)] for label, at in seen.items() if len(at)]
    np.savez(folder / f"{index}.npz", mask=mask, boxes=boxes, depth=renderer.read("depth"))
