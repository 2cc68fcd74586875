"""mc.render, and a mesh in a notebook."""

import base64
import io
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from matplotlib import colormaps
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu import pictures
from tests.pictures import FRONT, ball, box_around, picture, sheet


def test_it_gives_the_commands_picture_and_writes_it(render):
    words = "--resolution 20 --closed --size 90x70 --clip x:0.6 --up y --background w --scale-bar"
    options = {"clip": "x:0.6", "up": "y", "background": "w", "scale_bar": True}
    image = mc.render("gyroid", "b.png", resolution=20, closed=True, size=(90, 70), **options)
    assert (type(image), image.mode) == (Image.Image, "RGB")
    np.testing.assert_array_equal(image, render("gyroid", *words.split()))
    np.testing.assert_array_equal(image, Image.open("b.png"))


def test_a_mesh_looks_as_its_source_does():
    mesh = mc.extract("flange", resolution=30)
    assert abs(picture(mesh) - picture("flange", resolution=30)).mean() < 0.1


def test_meshes_come_in_any_collection_and_are_told_apart():
    meshes = {"left": ball(1, (-1.2, 0, 0)), 7: ball(0.9, (1.2, 0, 0))}
    seen = picture(meshes, camera=FRONT)
    assert abs(seen[60, 40] - seen[60, 80]).max() > 80
    for other in (list(meshes.values()), meshes.values(), tuple(meshes.values())[::-1]):
        np.testing.assert_array_equal(picture(other, camera=FRONT), seen)
    assert [mesh.color for mesh in meshes.values()] == [None, None]


def test_a_users_own_arrays_are_drawn_whatever_their_types():
    mesh = ball()
    own = mc.Mesh(
        *(np.asfortranarray(a, t) for a, t in zip(vars(mesh).values(), "dqd", strict=False))
    )
    assert abs(picture(own) - picture(mesh)).mean() < 0.01


def test_lobes_are_two_colours_and_both_face_outward():
    seen = picture("x * exp(-8 * (x^2 + y^2 + z^2))", lobes=True, level=0.05, camera=FRONT)
    (red, _, blue), (other_red, _, other_blue) = seen[60, 50], seen[60, 70]
    assert red > 200 > 120 > blue and other_blue > 200 > 120 > other_red


def test_a_surface_facing_the_eye_has_the_colours_of_its_bar():
    mesh = sheet(0).colored_by("z", colormap="winter")
    seen = picture(mesh, (400, 300), camera=(*FRONT, "fit"), background="white")
    is_colored = seen[..., 1:].max(axis=2) > seen[..., 0] + 60
    (gap,) = np.flatnonzero(np.diff(is_colored.any(axis=0).astype(int)) == 1)[1:]
    for part in (np.s_[:gap], np.s_[gap:]):  # the surface, and the bar
        left, top, right, bottom = box_around(is_colored[:, part])
        column = seen[top + 1 : bottom - 1, part][:, (left + right) // 2]
        expected = colormaps["winter"](np.linspace(1, 0, len(column)), bytes=True)[:, :3]
        np.testing.assert_allclose(column, expected, atol=12)
    assert (seen[:, gap:].sum(axis=2) < 150).sum() > 300  # its frame and its numbers


def test_a_source_is_coloured_as_its_mesh_would_be():
    scale = {"colormap": "jet", "limits": (0, 1)}
    mesh = mc.extract("sphere", resolution=16).colored_by("z", **scale)
    assert abs(picture("sphere", resolution=16, color_by="z", **scale) - picture(mesh)).mean() < 0.1


@pytest.mark.parametrize(("background", "ink"), [(None, 0), ("white", 0), ("black", 255)])
def test_lettering_on_a_clear_picture_is_for_paper_unless_a_page_is_given(background, ink):
    seen = picture(ball(), transparent=True, scale_bar=True, background=background)[-20:, :50]
    assert (seen[seen[..., 3] == 255, :3] == ink).all() and (seen[..., 3] == 255).sum() > 20


def test_too_many_scales_for_bars_are_complained_of():
    meshes = [ball(1, (n, 0, 0), 8).colored_by("x") for n in range(4)]
    with pytest.warns(UserWarning, match="4 colour scales"):
        picture(meshes)


@pytest.mark.parametrize("size", [(1, 1), (7, 300), (300, 7)])
def test_legends_do_not_break_a_tiny_picture(size):
    assert mc.render(ball().colored_by("z"), size=size, scale_bar=True).size == size


def test_an_empty_mesh_is_a_blank_picture_and_says_so():
    with pytest.warns(UserWarning, match="no faces"):
        assert not picture(mc.extract("sphere", 9, resolution=4), transparent=True).any()


def test_a_function_is_called_on_the_callers_thread_for_every_level():
    threads = set()

    def distance(x, y, z):
        threads.add(threading.get_ident())
        return np.sqrt(x * x + y * y + z * z)

    picture(distance, surfaces=[0.3, (0.6, None, 0.5)], resolution=20, lipschitz=1, sharp=True)
    assert threads == {threading.get_ident()}


def test_a_volume_that_is_drawn_subsampled_says_so(monkeypatch):
    monkeypatch.setattr("mcubes_gpu.sources.subsampling.MAX_DRAWN_BYTES", 999)
    with pytest.warns(UserWarning, match="subsampled to .* from 20x20x20"):
        picture(np.indices((20, 20, 20), "u1")[0])


def test_a_colours_alpha_is_complained_of():
    with pytest.warns(UserWarning, match="--transparent"):
        picture(sheet(0), background="none")


def test_pictures_from_several_threads_leave_the_context_as_it_was():
    meshes = [ball().styled(color=color, opacity=0.5) for color in "rgbm"]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(picture, meshes)), list(map(picture, meshes)))
    with mc.Isosurface("sphere", resolution=8) as surface, pytest.raises(mc.Error, match="ctx="):
        surface.draw(np.eye(4), np.eye(4))


def broken(**changes):
    mesh = sheet(0)
    vars(mesh).update(changes)
    return mesh


@pytest.mark.parametrize(
    ("what", "options", "message"),
    [
        ([sheet(0)], {"level": 1}, "level is for sources"),
        (sheet(0), {"smooth": 1}, "smooth is for sources"),
        (sheet(0), {"spheres": True}, "Only particles"),
        ([sheet(0), "sphere"], {}, "list or a dict of meshes, not of str"),
        ([broken(unit="um"), broken(unit="mm")], {}, "share one unit"),
        ({}, {}, "dict is empty"),
        (sheet(0), {"path": "a.gif", "animate": "time"}, "Meshes do not change"),
        (broken(faces=np.int32([[0, 1, 4]])), {}, "number its 4 vertices"),
        (broken(normals=np.zeros((3, 3))), {}, "and .3, 3."),
        (broken(vertices=np.full((4, 3), np.nan)), {}, "finite"),
        ("sphere", {"path": 0.5}, "level=0.5"),
        ("sphere", {"path": "a.jpg"}, "ends in .png"),
        ("sphere", {"size": 100}, "width, height"),
        ("sphere", {"size": (10**6, 10)}, "pixels a side"),
        ("sphere", {"camera": (1,)}, "AZIMUTH"),
        ("sphere", {"up": "w"}, "up must be one of"),
        ("sphere", {"background": "whte"}, "Did you mean white"),
        ("sphere", {"surfaces": [(0, "red", 30)]}, "from 0"),
        ("sphere", {"surfaces": 0.5}, "a list"),
        ("sphere", {"surfaces": range(40)}, "may be 32"),
        ("sphere", {"lobes": True}, "needs a --level"),
    ],
)
def test_what_cannot_be_drawn_is_named(what, options, message):
    with pytest.raises(mc.Error, match=message):
        mc.render(what, **options)


def test_with_no_opengl_a_notebook_shows_a_meshs_text(monkeypatch):
    def fail():
        raise mc.Error("No OpenGL.")

    monkeypatch.setattr(pictures, "shared_device", fail)
    with pytest.warns(UserWarning, match="No OpenGL"):
        assert sheet(0)._repr_png_() is None


def test_a_real_kernel_shows_a_mesh_and_a_picture(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    manager, client = start_new_kernel()

    def shown(code):
        messages = []
        client.execute_interactive(code, timeout=60, output_hook=messages.append)
        outputs = [one for one in messages if one["msg_type"] not in ("status", "execute_input")]
        assert [one["msg_type"] for one in outputs] == ["execute_result"], outputs
        return outputs[0]["content"]["data"]

    try:
        mesh = shown("import mcubes_gpu as mc; mc.extract('sphere').styled(color='red')")
        image = shown("mc.render('sphere', size=(50, 40))")
        empty = shown("mc.extract('sphere', 9)")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    of_mesh, of_image = (
        Image.open(io.BytesIO(base64.b64decode(d["image/png"]))) for d in (mesh, image)
    )
    red, green, _ = of_mesh.getpixel((320, 240))
    assert red > 200 > 100 > green and of_image.size == (50, 40)
    assert mesh["text/plain"].startswith("<Mesh of") and list(empty) == ["text/plain"]
