from pathlib import Path

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.core import built_in_scenes
from mcubes_gpu.fields.parameters import Parameter
from mcubes_gpu.fields.scene import read_scene
from tests import oracle

BALL = """// A ball, Ø as given.
// bounds -2 2
uniform float radius = 1.5;  // range 0 2
// uniform float unused = 1.0;
float field(vec3 p) {
    return length(p) - radius - time;
}
"""


@pytest.fixture
def scene(tmp_path):
    def write(text, name="scene.glsl", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", built_in_scenes())
def test_each_built_in_scene_has_a_surface_that_closes(name):
    mesh = mc.extract(name, resolution=40, closed=True)
    assert len(mesh.faces) > 1000
    assert oracle.is_closed(mesh.faces)


def test_cayley_is_the_cubic():
    x, y, z = np.meshgrid(*[np.linspace(-1, 1, 30)] * 3, indexing="ij")
    expected = oracle.crossings(1 - 16 * x * y * z - 4 * (x * x + y * y + z * z), 0) * 2 / 29 - 1
    oracle.assert_same_points(mc.extract("cayley", resolution=30).vertices, expected, 1e-4)


def test_a_scene_gives_its_bounds_and_parameters(scene):
    path = scene(BALL)
    assert read_scene(path).parameters == {"radius": Parameter(1.5, (0, 2))}
    assert mc.extract(path, resolution=33).vertices.max() == pytest.approx(1.5, abs=1e-3)
    changed = mc.extract(str(path), resolution=33, params={"radius": 0.5}, time=0.25)
    assert changed.vertices.max() == pytest.approx(0.75, abs=1e-3)
    with pytest.raises(mc.Error, match="Did you mean radius"):
        mc.extract(path, params={"raduis": 1})


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (BALL.replace("\n", "\r\n"), "utf-8-sig"),
        (BALL.replace("\n", "\r"), "cp1252"),
        ("#version 330\nuniform float time;\n" + BALL, "utf-8"),
        (BALL.replace("= 1.5;", "=\t3. / 2.f ;").replace("-2 2", "-2.0, 2.0").rstrip(), "utf-8"),
    ],
)
def test_a_scene_as_people_save_it_is_the_same_scene(scene, text, encoding):
    found = mc.extract(scene(text, "Other.GLSL", encoding), resolution=12)
    oracle.assert_same_mesh(found, mc.extract(scene(BALL), resolution=12))


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        ("sd_sphere(p, 0.7)", 4 / 3 * np.pi * 0.7**3),
        ("sd_box(vec3(rotate(p.xy, 0.5), p.z), vec3(0.6, 0.5, 0.4))", 0.96),
        ("sd_cylinder(p, 0.5, 0.7)", np.pi * 0.25 * 1.4),
        ("sd_torus(p, 0.6, 0.3)", 2 * np.pi**2 * 0.6 * 0.09),
        ("sd_capsule(p, vec3(-0.5, 0, 0), vec3(0.5, 0, 0), 0.4)", np.pi * 0.16 * (1 + 1.6 / 3)),
        ("smooth_subtract(sd_sphere(p, 0.8), p.z, 0.0)", 2 / 3 * np.pi * 0.8**3),
    ],
)
def test_the_helper_shapes_have_their_volumes(scene, shape, volume):
    path = scene(f'#include "shapes.glsl"\nfloat field(vec3 p) {{ return {shape}; }}')
    assert mc.extract(path, resolution=80).volume == pytest.approx(volume, rel=0.01)


def test_a_glsl_error_names_the_users_file_and_line(scene):
    broken = '#include "shapes.glsl"\n/* two\nlines */\nfloat field(vec3 p) {\n  return oops;\n}'
    with pytest.raises(mc.Error, match=r"scene\.glsl:5: .*oops"):
        mc.extract(scene(broken))
    scene("\nfloat helper() { return oops; }", "part.glsl")
    with pytest.raises(mc.Error, match=r"part\.glsl:2: "):
        mc.extract(scene('#include "part.glsl"\n' + BALL))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "does not define float field"),
        (BALL.replace("-2 2", "2 -2"), r"scene\.glsl:2: write bounds"),
        (BALL.replace("0 2", "7"), r"scene\.glsl:3: write a range"),
        ('#include "gone.glsl"\n' + BALL, r"scene\.glsl:1: cannot find 'gone\.glsl'"),
    ],
)
def test_a_bad_scene_is_named(scene, text, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(scene(text))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("caley", "Did you mean cayley"),
        ("teapot", "The scenes are cayley"),
        ("1 + 2", "formula in x, y, z"),
        ("scans/x.nii.gz", "does not exist"),
        (Path("cayley"), "does not exist"),
    ],
)
def test_an_unknown_source_gets_a_suggestion(source, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(source)


@pytest.mark.parametrize(
    ("note", "ends"),
    [
        ("0 2*pi", (0, 2 * np.pi)),
        ("-PI, 2 * π", (-np.pi, 2 * np.pi)),
        ("pi 2pi", (np.pi, 2 * np.pi)),
        ("–2 2", (-2, 2)),
        ("0–2", (0, 2)),
        ("-2 - 2", (-2, 2)),
        ("±2", (-2, 2)),
        ("-2 to 2 mm", (-2, 2)),
        (": [-1/2, 1e1] (in mm, e.g. 3)", (-0.5, 10)),
        ("-2..2", (-2, 2)),
        ("from -2 to 2", (-2, 2)),
        ("vec3(-2) vec3(2)", (-2, 2)),
        ("-2 2 <- enough /* 3 */", (-2, 2)),
        ("-1.0f 10mm", (-1, 10)),
        ("-(1+SIZE)/2 sqrt(SIZE+1)", (-2, 2)),
        ("0 2*q", None),
        ("0 2 pi", None),
        ("0 pi + 1", None),
        ("0 1,5", None),
        ("-q q", None),
    ],
)
def test_a_note_means_what_was_typed_or_is_an_error_with_its_line(scene, note, ends):
    body = "#define SIZE 3.0\nfloat field(vec3 p) { return p.x; }"
    for text, found in [
        (f"\n// bounds {note}\n", lambda read: read.bounds),
        (f"\nuniform float a = 1.0; // range {note}\n", lambda read: read.parameters["a"].range),
    ]:
        if ends is None:
            with pytest.raises(mc.Error, match=r"scene\.glsl:2: write"):
                read_scene(scene(text + body))
        else:
            assert found(read_scene(scene(text + body))) == pytest.approx(ends)


def test_prose_is_no_note_and_a_note_that_cannot_count_is_told_of(scene):
    assert read_scene(scene("// Bounds of the part.\n// bounds *= 2.0;\n" + BALL)).bounds == [-2, 2]
    for extra in ("// bounds -3 3", "/* bounds -3 3 */", "// bounds min -3 max 3"):
        with pytest.warns(UserWarning, match=r"scene\.glsl:8: .*ignored"):
            read_scene(scene(BALL + extra))


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("#if 1", True),
        ("#if 0", False),
        ("#ifdef BIG", True),
        ("#ifndef BIG", False),
        ("#undef BIG\n#ifdef BIG", False),
        ("#if BIG * 2 > 3 && !defined(SMALL)", True),
        ("#ifdef GL_ES", False),
        ("#if (BIG & 1) == 0", True),
        ("#if 0\n#if 1\n#endif\n#elif BIG == 2", True),
        ("#if 1\nuniform float b = 9.0;\n#define R 0.5\n#elif 1", None),
    ],
)
def test_the_live_branch_of_an_if_gives_the_default(scene, test, holds):
    branches = [f"#define R {r}\nuniform float b = R;\n// bounds -{r} 9" for r in (0.5, 0.25)]
    text = f"#define BIG 2\n{test}\n{branches[0]}\n#else\n{branches[1]}\n#endif\n"
    path = scene(text + "float field(vec3 p) { return p.x - b + 0.0 * R; }")
    expected, mesh = {True: 0.5, False: 0.25, None: 9}[holds], mc.extract(path, resolution=4)
    assert read_scene(path).parameters["b"].default == expected
    if holds is not None:
        np.testing.assert_allclose(
            mesh.vertices.min(axis=0), np.multiply(expected, (1, -1, -1)), 1e-5
        )


def test_a_parameter_under_a_false_if_needs_no_value_and_takes_none_unsaid(scene):
    path = scene("#if 0\nuniform float off;\n#endif\n" + BALL)
    assert mc.extract(path, resolution=8).is_watertight
    with pytest.warns(UserWarning, match="off is ignored"):
        mc.extract(path, resolution=8, params={"off": 1})


@pytest.mark.parametrize("line", ['#include "shapes.glsl";', "#include shapes.glsl"])
def test_a_bad_include_is_named(scene, line):
    with pytest.raises(mc.Error, match=r"scene\.glsl:1: write an include as"):
        mc.extract(scene(f"{line}\n{BALL}"))


COUNTING = """uniform float rounds = 1.0;
float field(vec3 p) {
    float count = 0.0;
    while (count < rounds + 0.0 * p.x) count += 1.0;
    return p.x - 0.25 * count / rounds;
}"""


@pytest.mark.parametrize("options", [{}, {"brick": 4}, {"blur": 0.1}])
@pytest.mark.parametrize("rounds", [20_000, 60_000])
def test_a_long_loop_runs_to_its_end(scene, rounds, options):
    mesh = mc.extract(scene(COUNTING), resolution=6, params={"rounds": rounds}, **options)
    assert len(mesh.vertices) == 36
    np.testing.assert_allclose(mesh.vertices[:, 0], 0.25, atol=1e-4)


def test_a_loop_that_the_driver_cuts_short_is_an_error_even_after_a_frame(scene, device):
    device.ctx.simple_framebuffer((4, 4)).use()
    with mc.Isosurface(scene(COUNTING), ctx=device.ctx, resolution=4) as surface:
        for surface.params["rounds"] in (30_000, 200_000):
            try:
                surface.draw(np.eye(4), np.eye(4))
                found = surface.mesh().vertices[:, 0]
            except mc.Error as error:
                assert surface.params["rounds"] > 65_535 and "cut them short" in str(error)
            else:
                np.testing.assert_allclose(found, [0.25] * 16, atol=1e-4)


@pytest.mark.one_driver
def test_a_frame_shows_a_scene_whose_loop_has_grown_long(device):
    screen = device.ctx.simple_framebuffer((4, 4))
    screen.use()
    along_x = np.eye(4)[[2, 1, 0, 3]]
    with mc.Isosurface(COUNTING, ctx=device.ctx, resolution=4) as surface:
        surface.params["rounds"] = 20_000
        screen.clear()
        surface.draw(along_x, np.eye(4))
        assert set(screen.read(components=4)[3::4]) == {255}
        assert surface.buffers().face_count == 2 * 3 * 3


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        ("uniform sampler3D data;", "texture(data, p).x"),
        ("#define T usampler2DArray\nuniform T data[2];", "float(texture(data[1], p).x)"),
        ("struct S { samplerCube sky; }; uniform S data;", "texture(data.sky, p).x"),
        ("uniform data { float radius; };", "radius"),
    ],
)
def test_a_scene_that_reads_a_texture_or_a_block_is_refused_by_name(declaration, value):
    with pytest.raises(mc.Error, match=r"reads data.* cannot be given a texture"):
        mc.extract(f"{declaration} float field(vec3 p) {{ return p.x - {value}; }}", resolution=4)


def test_a_texture_that_the_field_does_not_reach_is_harmless():
    scene = "uniform sampler3D data; vec4 tint(vec3 p) { return texture(data, p); }\n"
    assert mc.extract(scene + BALL, resolution=8).is_watertight
