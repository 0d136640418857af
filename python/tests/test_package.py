import gc
import json
import math
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import wavetrace as wt
from wavetrace._c import ffi

EXAMPLES = Path(__file__).parents[2] / "examples"
SQUARE = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], [[0, 1, 2], [0, 2, 3]]


@pytest.fixture(scope="module")
def renderer():
    with wt.Renderer(size=(16, 16), spp=4) as opened:
        yield opened


def lit_square():
    """A Lambertian square under pi lux, so that it reads its albedo, fills half of the view."""
    scene = wt.Scene()
    paint = scene.add_material(name="paint", base_color=[0.2, 0.4, 0.6], metallic=0, specular=0)
    scene.add_instance(scene.add_mesh(*SQUARE), paint, name="square")
    scene.add_light("directional", intensity=math.pi)
    scene.add_camera(transform=wt.place([0, 0, 2]), vertical_fov_radians=math.pi / 2)
    return scene, paint


def test_a_built_scene_reads_its_closed_form_and_follows_edits(renderer):
    scene, paint = lit_square()
    picture = renderer.render(scene)
    assert picture.shape == (16, 16, 3)
    assert picture.dtype == np.float32
    assert picture[8, 8] == pytest.approx([0.2, 0.4, 0.6], rel=1e-3)
    assert not picture[:3].any()
    scene.materials["paint"].base_color = 0.5
    scene.lights[0].intensity *= 2
    assert renderer.render(scene)[8, 8] == pytest.approx([1, 1, 1], rel=1e-3)
    assert paint.base_color == (0.5, 0.5, 0.5, 1)
    assert renderer.add_samples(3)[8, 8] == pytest.approx([1, 1, 1], rel=1e-3)
    assert renderer.stats["samples"] == 7
    scene.instances["square"].visible = False
    assert not renderer.render(scene).any()
    gc.collect()
    assert picture[8, 8, 0] == pytest.approx(0.2, rel=1e-3)


def test_every_output_is_an_array(renderer):
    scene, paint = lit_square()
    square = scene.instances[0]
    names = [n[7:].lower() for n in ffi.typeof("wt_aov").relements if n != "WT_AOV_COUNT"]
    color = renderer.render(scene, aov=names)
    outputs = {n: renderer.read(n) for n in names if n not in ("motion", "cryptomatte")}
    assert all(array.shape[:2] == (16, 16) for array in outputs.values())
    assert outputs["depth"][8, 8] == pytest.approx(2)
    assert outputs["normal"][8, 8] == pytest.approx([0, 0, 1])
    assert outputs["alpha"].sum() == pytest.approx(64)
    assert outputs["diffuse"] + outputs["specular"] == pytest.approx(color, abs=1e-5)
    assert scene.identify(outputs["instance"][8, 8]) == square
    assert outputs["material"][8, 8] == paint.label
    labels, shares = renderer.mattes()
    assert shares[8, 8][labels[8, 8] == square.label] == [1]
    assert list(renderer.display("none")[8, 8]) == pytest.approx([124, 170, 203, 255], abs=1)
    assert (renderer.display(exposure="auto") == renderer.display(exposure=renderer.meter())).all()
    matrix, extrinsics = scene.cameras[0].calibration((16, 16))
    x, y, z = matrix @ extrinsics @ [*outputs["position"][5, 9], 1]
    assert (x / z, y / z) == pytest.approx((9, 5), abs=1e-3)
    motion = renderer.motion(lambda: square.update(transform=wt.place([0.5, 0, 0])))
    assert motion[8, 8] == pytest.approx([2, 0], abs=1e-3)


def test_a_loaded_file_gives_the_command_lines_picture(renderer, tmp_path):
    model = tmp_path / "mödel 1.obj"
    model.write_text("v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n")
    options = ["--size", "20x12", "--spp", "4", "--env", "1,2,3", "--fov", "50", "--seed", "3"]
    command = [os.environ["WAVETRACE"], "render", model, "-o", tmp_path / "a.exr", *options]
    subprocess.run([*command, "--stats", tmp_path / "a.json"], check=True)
    picture = renderer.render(wt.load(model, env=(1, 2, 3)), size=(20, 12), fov=50, seed=3)
    assert picture == pytest.approx(wt.load_image(tmp_path / "a.exr")[..., :3], rel=1e-4)
    assert renderer.stats["rays"] == json.loads((tmp_path / "a.json").read_text())["rays"]
    wt.save_image(tmp_path / "b.exr", picture)
    assert np.array_equal(wt.load_image(tmp_path / "b.exr")[..., :3], picture)


def test_views_equal_their_own_renders(renderer):
    scene, _ = lit_square()
    cameras = [scene.add_camera(transform=wt.look_at([x, 0, 4], [0, 0, 0])) for x in (-2, 0, 1)]
    views = renderer.render_views(scene, cameras)["color"]
    for view, camera in zip(views, cameras, strict=True):
        assert view == pytest.approx(renderer.render(scene, camera), abs=1e-4)


def test_gradients_and_fits_match_the_closed_form(renderer):
    scene, paint = lit_square()
    target = renderer.render(scene)
    found = wt.gradient(renderer, np.ones_like(target), [paint], [scene.lights[0]])
    assert found.materials[0]["base_color"] == pytest.approx([64] * 3, rel=0.02)
    assert found.lights[0] == pytest.approx(64 * 1.2 / math.pi, rel=0.02)
    paint.base_color = 0.9
    with pytest.raises(wt.InvalidArgumentError, match="it was edited"):
        wt.gradient(renderer, target, [paint])
    state = wt.fit(renderer, scene, [(scene.cameras[0], target)], [paint], parameters="base_color")
    assert state.done
    assert paint.base_color[:3] == pytest.approx([0.2, 0.4, 0.6], abs=0.02)


def test_every_field_of_a_descriptor_is_an_attribute_that_round_trips():
    scene, paint = lit_square()
    image = scene.add_image(np.arange(12, dtype=np.uint8).reshape(2, 2, 3))
    paint.textures = {"emissive": {"image": image, "wrap_u": "clamp"}}
    assert paint.textures["emissive"]["wrap_u"] == "clamp"
    assert image.pixels[1, 1].tolist() == [9, 10, 11, 255]
    scene.meshes[0].update(uvs=np.ones((4, 2)), colors=np.ones((4, 3)))
    for item in (scene.meshes[0], paint, scene.instances[0], scene.lights[0], scene.cameras[0]):
        names = [n for n, _ in ffi.typeof(f"wt_{item._kind}_desc").fields if "_count" not in n]
        before = {name: getattr(item, name) for name in names}
        item.update(**before)
        np.testing.assert_equal({name: getattr(item, name) for name in names}, before)


def test_faults_are_exceptions_that_name_the_cause(renderer, tmp_path):
    scene, paint = lit_square()
    mesh = scene.add_mesh(*SQUARE, normals=[[0, 0, 1]] * 4)
    gone = scene.add_material()
    gone.remove()
    cases = [
        (lambda: wt.load(tmp_path / "no.glb"), wt.NotFoundError, "no.glb"),
        (lambda: scene.materials["pant"], LookupError, "paint"),
        (lambda: gone.roughness, ValueError, "removed"),
        (paint.remove, wt.Error, "use"),
        (lambda: paint.update(metallic=1, roughness=math.nan), ValueError, "roughness"),
        (lambda: paint.update(roughnes=1), ValueError, "it has: name"),
        (lambda: setattr(paint, "roughnes", 1), AttributeError, "roughnes"),
        (lambda: scene.add_light("laser"), ValueError, "spot"),
        (lambda: scene.add_mesh(SQUARE[0], [[0, 1, 4]]), ValueError, "4"),
        (lambda: scene.add_mesh(SQUARE[0], [[0, 1, -1]]), ValueError, "whole numbers"),
        (lambda: scene.add_mesh(*SQUARE, normals=[[0, 0, 1]]), ValueError, "4 vertices"),
        (lambda: mesh.update(positions=np.zeros((9, 3))), ValueError, "normals too"),
        (lambda: scene.add_mesh(SQUARE[0]), ValueError, "need indices"),
        (lambda: wt.Scene().add_instance(mesh, paint), ValueError, "of this scene"),
        (lambda: scene.add_camera(transform=wt.place([1, 2, 3]).T), ValueError, "transposed"),
        (lambda: renderer.render(scene, spp=0), ValueError, "spp"),
        (lambda: renderer.render(scene, sp=1), ValueError, "unknown option 'sp'"),
        (lambda: renderer.render(scene, env="studio"), ValueError, "goes to load"),
        (lambda: renderer.render(scene, render_scale=0.5, aov="cryptomatte"), ValueError, "scale"),
        (lambda: renderer.render("room.glb"), ValueError, "load"),
        (lambda: renderer.render_views("room.glb", [0]), ValueError, "load"),
        (lambda: scene.add_image("sky.hdr"), ValueError, "load_image"),
        (lambda: scene.set_environment(image=wt.studio()), ValueError, "^an array .* add_image"),
        (lambda: wt.save_image(tmp_path / "a.PNG", np.ones((2, 2, 3))), ValueError, "display"),
        (lambda: renderer.render(wt.Scene()), ValueError, "no camera"),
        (lambda: renderer.render(scene, progress=lambda _: 1 / 0), ZeroDivisionError, "zero"),
    ]
    for action, kind, cause in cases:
        with pytest.raises(kind, match=cause):
            action()
    assert paint.metallic == 0
    assert renderer.render(scene)[8, 8, 0] == pytest.approx(0.2, rel=1e-3)


def test_a_callback_cannot_pull_the_renderer_or_scene_from_under_its_call(renderer):
    scene, paint = lit_square()
    views = [(scene.cameras[0], renderer.render(scene), np.ones((16, 16), bool))]
    for action in (renderer.close, renderer.display, lambda: renderer.render(scene)):
        with pytest.raises(ValueError, match="its own renderer"):
            renderer.render(scene, progress=lambda _, act=action: act())
        with pytest.raises(ValueError, match="its own renderer"):
            renderer.render_views(scene, [0], progress=lambda _, act=action: act())
    with pytest.raises(ValueError, match="during render_views"):
        renderer.render_views(scene, [0], progress=lambda _: scene.add_material())
    with pytest.raises(ValueError, match="its own renderer"):
        wt.fit(
            renderer,
            scene,
            views,
            [paint],
            parameters="base_color",
            progress=lambda _: renderer.close(),
        )
    paint.base_color = 0.5
    assert renderer.render(scene)[8, 8, 0] == pytest.approx(0.5, rel=1e-3)


def test_a_built_scenes_camera_is_found_by_name_or_position(renderer):
    scene, _ = lit_square()
    scene.add_camera(name="behind", transform=wt.place([0, 0, -2]))
    assert renderer.render(scene, 0).any()
    assert not renderer.render(scene, 1).any()
    assert not renderer.render(scene, "behind").any()


def test_the_process_may_end_while_a_daemon_thread_renders():
    script = """if True:
        import threading, wavetrace as wt
        from test_package import lit_square
        renderer, started = wt.Renderer(size=(16, 16), spp=2**31), threading.Event()
        options = {"scene": lit_square()[0], "progress": lambda _: started.set()}
        threading.Thread(target=renderer.render, kwargs=options, daemon=True).start()
        started.wait()
    """
    command = [sys.executable, "-B", "-c", script]
    subprocess.run(command, check=True, cwd=Path(__file__).parent, timeout=120)


def test_other_threads_run_and_ctrl_c_keeps_the_samples(renderer):
    scene, _ = lit_square()
    renderer.render(scene)

    def interrupt():  # it runs only if the render lets go of the GIL
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        renderer.render(scene, spp=2**31)
    assert 0 < renderer.stats["samples"] < 2**31
    assert renderer.read("color")[8, 8, 0] == pytest.approx(0.2, rel=1e-3)


def make_scene():
    with pytest.raises(wt.UnsupportedError, match="fork"):
        wt.Scene()


def test_a_forked_process_is_refused(renderer):
    child = multiprocessing.get_context("fork").Process(target=make_scene)
    child.start()
    child.join()
    assert child.exitcode == 0


def test_the_examples(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "data_set.py", tmp_path, "2"], check=True)
    labels = np.load(tmp_path / "1.npz")
    assert len(labels["boxes"]) >= 3
    for label, top, left, bottom, right in labels["boxes"]:
        inside = labels["mask"][top : bottom + 1, left : right + 1]
        assert (inside == label).sum() == (labels["mask"] == label).sum()
    assert wt.load_image(tmp_path / "1.png").shape == (72, 96, 4)
    said = subprocess.check_output([sys.executable, EXAMPLES / "fit_material.py"], text=True)
    assert [float(word) for word in said.split()] == pytest.approx([0.8, 0.3, 0.1, 0.3], abs=0.03)
