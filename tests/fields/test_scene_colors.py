"""A scene's `vec3 color(vec3 p)`, in its meshes and on its live surfaces."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.core import SHADERS
from mcubes_gpu.marching_cubes import MODE_NAMES
from tests import parts
from tests.frames import PROJECTION, VIEW, nothing_read_back
from tests.pictures import FRONT, picture

BALL = "float field(vec3 p) { return length(p) - 0.8; }\n"
SCENE = BALL + "uniform float gain = 0.5;\nvec3 color(vec3 p) { return 0.5 + gain * p + time; }"
OF_SOURCES = """float part(vec3 p); float scan(vec3 p);
float field(vec3 p) { return part(p); }
vec3 color(vec3 p) { return vec3(scan(p), part(p + vec3(0, 0, 0.2)) + 0.5, 0); }"""


def usual(mesh):
    return 0.5 + 0.5 * mesh.vertices


@pytest.mark.parametrize(
    "options", [{}, {"brick": 8, "lipschitz": 1}, {"smooth": 4}, {"sharp": True}, {"level": 9}]
)
def test_its_meshes_have_its_colour_at_each_vertex(options):
    mesh = mc.extract(SCENE, resolution=16, **options)
    np.testing.assert_allclose(mesh.colors, usual(mesh), atol=1e-6)


def test_it_follows_the_time_and_the_parameters_and_is_clamped():
    with mc.Isosurface(SCENE, resolution=12) as surface:
        surface.time, surface.params["gain"] = 0.25, 2
        mesh = surface.mesh()
    np.testing.assert_allclose(mesh.colors, (0.75 + 2 * mesh.vertices).clip(0, 1), atol=1e-6)
    nan = "vec3 color(const in highp vec3 p) { return vec3(uintBitsToFloat(~0u), 1, 0); }"
    assert mc.extract(BALL + nan, resolution=5).colors[0].tolist() == [0.5, 1, 0]


@pytest.mark.parametrize(
    "other",
    [
        "uniform vec3 color = vec3(1);",
        "float color(vec3 p) { return 1.0; }",
        "vec3 color(vec3 p, vec3 normal) { return p; }",
        "#if 0\nvec3 color(vec3 p) { return p; }\n#endif",
        "// vec3 color(vec3 p) { return p; }",
        "vec3 color(vec3 p) { return p; }\nvoid mainImage(out vec4 c, vec2 at) { c = vec4(1); }",
    ],
)
def test_other_uses_of_the_name_give_no_colours(other):
    for field in (BALL, BALL.replace("field", "map")):
        mesh = mc.extract(field + other, resolution=5)
        assert len(mesh.faces) and mesh.colors is None


def test_in_a_shadertoy_shader_the_name_is_free():
    shader = BALL.replace("field", "map") + "vec3 color(vec3 p) { return p + iTime; }"
    assert mc.extract(shader, resolution=5).colors is None


@pytest.mark.parametrize("words", ["-o a.ply --brick 8", "-o a.ply --triangles 99", "-o a.obj"])
def test_export_writes_them_from_bricks_and_from_whole_meshes(command, words):
    assert command("export", SCENE, "--resolution", 16, *words.split())[::2] == (0, "")
    mesh = mc.Mesh.load(words.split()[1])
    assert mesh.is_watertight and mesh.colors == pytest.approx(usual(mesh), abs=0.003)


def test_they_are_taken_before_the_scale_and_stl_warns_once(command):
    command("export", SCENE, "--resolution", 9, "--scale", 10, "-o", "a.ply")
    assert (mesh := mc.Mesh.load("a.ply")).colors == pytest.approx(
        usual(mesh.scaled(0.1)), abs=0.003
    )
    for more in ([], ["--largest"]):
        errors = command("export", SCENE, "--resolution", 9, *more, "-o", "a.stl")[2]
        assert errors.count("loses the vertices' colours") == 1


def test_a_level_that_is_given_a_colour_has_that_and_the_others_the_scenes(command):
    words = ["--surface", "0:red", "--surface", "0.1", "--resolution", 9, "-o", "{name}.ply"]
    assert command("export", SCENE, *words)[::2] == (0, "")
    red, own = map(mc.Mesh.load, sorted(Path().glob("*.ply"), key=lambda path: len(path.name)))
    assert (red.colors == (1, 0, 0)).all() and own.colors == pytest.approx(usual(own), abs=0.003)
    shown = picture(SCENE, surfaces=[(0, "blue")], resolution=9)[60, 60]
    assert shown[2] > 2 * max(shown[:2])


@pytest.mark.parametrize("mode", MODE_NAMES)
@pytest.mark.parametrize(
    "words", ["--time 0.1 --param gain=0.4", "--surface 0::0.5 --shading wireframe"]
)
def test_every_mode_draws_the_colours_that_the_mesh_has(command, mode, words):
    for name, more in (("live", f"--mode {mode}"), ("mesh", "--largest")):
        line = f"{words} {more} --resolution 12 --size 80x80 -o {name}.png"
        assert command("render", SCENE, *line.split())[::2] == (0, "")
    live, mesh = (np.asarray(Image.open(f"{name}.png"), float) for name in ("live", "mesh"))
    assert (
        abs(live - mesh).mean() < 0.5 and np.ptp(live[25:55, 25:55, 0] - live[25:55, 25:55, 2]) > 30
    )


@pytest.mark.parametrize("centre", [0, 1e6])
def test_it_may_read_the_sources_that_are_its_parameters(centre):
    ramp = mc.Volume(np.indices((2, 2, 2))[0], spacing=4, origin=centre - 2)
    box = parts.box((2, 2, 2))
    params = {"part": mc.Mesh(box.vertices.astype(float) + centre, box.faces), "scan": ramp}
    scene = OF_SOURCES if centre == 0 else OF_SOURCES.replace("0.2", "0.25")
    mesh = mc.extract(scene, params=params, resolution=16)
    x, _, z = (mesh.vertices - centre).T
    assert mesh.colors[:, 0] == pytest.approx(0.5 + x / 4, abs=1e-3)
    assert mesh.colors[z > 0.999, 1] == pytest.approx(0.72, abs=0.035)
    live = picture(scene, params=params, resolution=16, camera=(*FRONT, "fit"))
    assert abs(live - picture(mesh, camera=(*FRONT, "fit"))).mean() < 1.5


@pytest.mark.parametrize("mode", MODE_NAMES)
def test_a_scene_may_use_the_names_of_our_own_shaders(command, mode):
    folders = ("marching_cubes", "parallel", "samples", "gl")
    text = "".join(p.read_text() for folder in folders for p in (SHADERS / folder).glob("*.glsl"))
    text += (SHADERS / "rendering/surface.frag.glsl").read_text()
    names = set(re.findall(r"(?m)^(?:[a-zA-Z]\w* )+(\w+) ?[(;,={]", text))
    names = sorted(n for n in names - {"main", "color", "time"} if not re.match("mc_|gl_", n))
    assert {"level", "paint", "project", "Vertex", "view_normal"} <= {*names}
    Path("a.glsl").write_text(
        "".join(f"uniform float {name} = 1.0;\n" for name in names)
        + f"{BALL}vec3 color(vec3 mc) {{ return vec3(0, {' * '.join(names)}, 0); }}"
    )
    words = ["--mode", mode, "--resolution", 9, "--size", "40x40", "--param", "level=0.8"]
    assert command("render", "a.glsl", *words, "-o", "a.png")[::2] == (0, "")
    red, green, *_ = Image.open("a.png").getpixel((20, 20))
    assert green > 120 > 2 * red


@pytest.mark.parametrize("smooth", [0, 1])
def test_draw_shows_them_unless_it_is_given_a_colour(device, smooth):
    target = device.ctx.simple_framebuffer((32, 32))

    def sides(**keywords):
        target.use()
        target.clear()
        surface.draw(VIEW, PROJECTION, "indexed" if smooth else "histopyramid", **keywords)
        return np.frombuffer(target.read(), np.uint8).reshape(32, 32, 3)[16, [8, 24], 0].astype(int)

    with mc.Isosurface(SCENE, ctx=device.ctx, resolution=12, smooth=smooth) as surface:
        rising = sides()
        surface.params["gain"] = -0.5
        assert np.diff(rising) > 40 > -40 > np.diff(sides())
        assert sides(color="blue").max() < 90


def test_a_coloured_frame_reads_nothing_back(device, whole_slabs):
    device.ctx.simple_framebuffer((32, 32)).use()
    with mc.Isosurface(SCENE, ctx=device.ctx, resolution=12) as surface:
        surface.draw(VIEW, PROJECTION)
        surface.time = 0.1
        with nothing_read_back(device.ctx):
            surface.draw(VIEW, PROJECTION)
