"""`draw` with a model matrix, a colour, or the caller's own fragment shader."""

import moderngl
import numpy as np
import pytest
from pyglm import glm
from pyrr import matrix44

import mcubes_gpu as mc
from mcubes_gpu.marching_cubes.modes import MODES
from tests.frames import PROJECTION, VIEW

BALL = "x^2 + y^2 + z^2 = 0.25"
Y, X = (np.mgrid[:128, :128] + 0.5) / 64 - 1  # each pixel's place in the world


def shader(color, declarations=""):
    return f"""#version 330 core
        in vec3 world_position; in vec3 world_normal; out vec4 colour;
        {declarations}
        void main() {{ colour = vec4(vec3({color}), 1.0); }}"""


@pytest.fixture
def ball(ctx):
    with mc.Isosurface(BALL, ctx=ctx, resolution=48) as surface:
        yield surface


@pytest.fixture
def shaded(ball, drawn):
    """The middle pixel's colour."""

    def shade(color, declarations, **uniforms):
        text = shader(color, declarations)
        return drawn(ball, VIEW, PROJECTION, fragment_shader=text, uniforms=uniforms)[64, 64, :3]

    return shade


@pytest.mark.parametrize("mode", MODES)
def test_pyglms_matrices_draw_what_pyrrs_do(ball, drawn, mode):
    eye, up = np.array([1.0, -2, 1]), np.array([0.0, 0, 1])
    view = matrix44.create_look_at(eye, np.zeros(3), up)
    projection = matrix44.create_perspective_projection(40, 1, 0.1, 9)
    model = matrix44.create_from_translation([0.3, 0, 0.1])
    expected = drawn(ball, view, projection, mode, model=model)
    theirs = (
        glm.lookAt(tuple(eye), (0, 0, 0), tuple(up)),
        glm.perspective(glm.radians(40), 1, 0.1, 9),
    )
    found = drawn(ball, *theirs, mode, model=glm.dmat4(glm.translate((0.3, 0, 0.1))))
    assert expected[..., 3].mean() > 0.1
    assert abs(found - expected).mean() < 1e-4
    with pytest.raises(mc.Error, match="view seems to be transposed"):
        ball.draw(np.array(theirs[0]), projection, mode)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("mirror", [1, -1])
def test_positions_and_normals_are_in_the_world_after_the_model(ball, drawn, mode, mirror):
    model = glm.translate((0.1, 0.2, -0.3)) * glm.scale((1.6 * mirror, 0.8, 1))
    positions, normals, fronts = (
        drawn(ball, VIEW, PROJECTION, mode, model=model, fragment_shader=shader(output))
        for output in ("world_position", "world_normal", "gl_FrontFacing")
    )
    seen = positions[..., 3] > 0
    assert seen.mean() == pytest.approx(np.pi * 0.8 * 0.4 / 4, rel=0.02)
    np.testing.assert_allclose(positions[seen][:, :2], np.transpose([X[seen], Y[seen]]), atol=2e-3)
    gradient = (positions[seen][:, :3] - (0.1, 0.2, -0.3)) / np.square([1.6, 0.8, 1])
    gradient /= np.linalg.norm(gradient, axis=1, keepdims=True)
    np.testing.assert_allclose(normals[seen][:, :3], gradient, atol=0.03)
    assert fronts[seen].all()


def test_a_model_can_bring_a_far_grid_to_the_origin(ctx, drawn):
    volume = mc.Volume(np.pad(np.ones((2, 2, 2)), 1), 0.25, origin=1e7)
    with mc.Isosurface(volume, 0.5, ctx) as surface:
        model = matrix44.create_from_translation([-1e7 - 0.375] * 3, np.float64)
        text = shader("world_position")
        positions = drawn(surface, VIEW, PROJECTION, model=model, fragment_shader=text)
    np.testing.assert_allclose(positions[64, 64], [X[64, 64], Y[64, 64], 0.25, 1], atol=1e-3)


@pytest.mark.parametrize("mode", MODES)
def test_a_colour_lasts_for_one_draw(ball, drawn, mode):
    plain = drawn(ball, VIEW, PROJECTION, mode)
    for color, channel in [("lime", 1), ((0, 0, 1), 2), (glm.vec3(1, 0, 0), 0)]:
        mean = drawn(ball, VIEW, PROJECTION, mode, color=color)[..., :3].mean(axis=(0, 1))
        assert mean[channel] > 3 * np.delete(mean, channel).max()
    np.testing.assert_array_equal(drawn(ball, VIEW, PROJECTION, mode), plain)


@pytest.mark.parametrize("mode", MODES)
def test_a_shader_is_compiled_once(ball, drawn, monkeypatch, mode):
    def draw(step):
        ball.level, text = step / 100, shader("tint", "uniform vec3 tint;")  # an equal string
        keywords = {"model": glm.rotate(step, (0, 1, 0)), "uniforms": {"tint": (step, 0, 1)}}
        ball.draw(VIEW, PROJECTION, mode, color=(step / 9, 0, 0))
        return drawn(ball, VIEW, PROJECTION, mode, fragment_shader=text, **keywords)[64, 64, 0]

    drawn(ball, VIEW, PROJECTION)
    draw(0)
    for name in ("program", "compute_shader"):
        monkeypatch.delattr(moderngl.Context, name)
    assert [draw(step) for step in (1, 2, 3)] == [1, 2, 3]


@pytest.mark.parametrize("mode", MODES)
def test_the_names_of_our_own_uniforms_are_free(ball, drawn, mode):
    names = ["level", "samples", "model", "to_clip", "position", "normal", "view_position", "signs"]
    text = shader(" + ".join(names), f"uniform float {', '.join(names)};")
    uniforms = {name: 2**number for number, name in enumerate(names)}
    found = drawn(ball, VIEW, PROJECTION, mode, fragment_shader=text, uniforms=uniforms)
    np.testing.assert_array_equal(found[..., 0], 255 * drawn(ball, VIEW, PROJECTION, mode)[..., 3])


@pytest.mark.parametrize(
    ("declaration", "color", "value", "expected"),
    [
        ("uniform vec3 u;", "u", glm.vec3(1, 2, 3), [1, 2, 3]),
        ("uniform ivec3 u;", "u", np.array([1.0, -2, 3]), [1, -2, 3]),
        ("uniform uint u;", "u", 7, [7] * 3),
        ("uniform bool u;", "u", True, [1] * 3),
        ("uniform mat4 u;", "u * vec4(1.0)", glm.translate((1, 2, 3)), [2, 3, 4]),
        ("uniform mat4 u;", "u[3]", matrix44.create_from_translation([1, 2, 3]), [1, 2, 3]),
        ("uniform mat2 u[2];", "u[1][0], 9", [glm.mat2(), glm.mat2(1, 2, 3, 4)], [1, 2, 9]),
        ("uniform vec3 u[8];", "u[1]", np.arange(24).reshape(8, 3), [3, 4, 5]),
        ("uniform vec3 u;", "0.5", (1, 2, 3), [0.5] * 3),  # which the compiler drops
    ],
)
def test_uniforms_of_every_kind(shaded, declaration, color, value, expected):
    assert shaded(color, declaration, u=value).tolist() == expected


def test_a_uniform_that_is_left_out_has_the_shaders_own_value(shaded):
    declarations = "struct Lamp { float power; }; uniform Lamp lamp; uniform vec2 u = vec2(4, 5);"
    given = {"u": (1, 2), "lamp.power": 3}
    assert shaded("u, lamp.power", declarations, **given).tolist() == [1, 2, 3]
    assert shaded("u, lamp.power", declarations).tolist() == [4, 5, 0]


def test_textures_are_given_as_themselves_or_by_their_units_and_blocks_by_binding(ctx, shaded):
    flat = ctx.texture((1, 1), 1, np.float32([2]), dtype="f4")
    cube = ctx.texture_cube((1, 1), 1, np.float32([3] * 6), dtype="f4")
    flat.use(2)
    (block := ctx.buffer(np.float32([4] * 4))).bind_to_uniform_block(3)
    declarations = "uniform sampler2D a; uniform samplerCube b; uniform Block { vec4 c; };"
    color = "texture(a, vec2(0.5)).r, texture(b, world_normal).r, c.x"
    assert shaded(color, declarations, a=2, b=cube, Block=3).tolist() == [2, 3, 4]
    with pytest.raises(mc.Error, match="a is no sampler for a TextureCube"):
        shaded(color, declarations, a=cube)
    block.release()


def test_the_callers_blending_applies_to_its_own_shader_alone(ctx, ball, drawn, shaded):
    plain = drawn(ball, VIEW, PROJECTION)
    ctx.enable(moderngl.BLEND | moderngl.CULL_FACE)
    ctx.blend_func = moderngl.SRC_COLOR, moderngl.ONE
    try:
        assert shaded("0.5", "").tolist() == [0.25] * 3
        np.testing.assert_array_equal(drawn(ball, VIEW, PROJECTION), plain)
    finally:
        ctx.disable(moderngl.BLEND | moderngl.CULL_FACE)
        ctx.blend_func = moderngl.DEFAULT_BLENDING


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("start", ["\n\n#version 330\n", "/* é\n*/\r\n\r\n", "#version 400\n\n\n"])
def test_an_error_gives_the_callers_line(ball, drawn, mode, start):
    text = start + "out vec4 colour;\nvoid main() {\n    colour = vec4(missing);\n}"
    with pytest.raises(mc.Error, match=r"^fragment_shader:6: .*missing"):
        drawn(ball, VIEW, PROJECTION, mode, fragment_shader=text)
    assert drawn(ball, VIEW, PROJECTION, mode).any()


TINTED = shader(
    "tint * count + more[1] + member",
    "uniform vec3 tint; uniform int count; uniform float more[2]; uniform B { float member; };",
)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"model": np.eye(3)}, "model must be a 4x4"),
        ({"color": "blu"}, "Did you mean blue"),
        ({"uniforms": {"a": 1}}, "none is given"),
        ({"fragment_shader": TINTED, "color": "red"}, "color is for our own shading"),
        ({"fragment_shader": "material.frag"}, "whole shader's text"),
        ({"fragment_shader": shader("uv, 0", "in vec2 uv;")}, "uv.* can read `in vec3 world_"),
        ({"fragment_shader": TINTED.replace("in vec3 world_n", "in vec4 world_n")}, "not link"),
        ({"fragment_shader": TINTED, "uniforms": {"more[1]": 1}}, "An array is set whole"),
        ({"fragment_shader": TINTED, "uniforms": {"member": 1}}, "no uniform 'member'"),
        ({"fragment_shader": TINTED, "uniforms": {"tnit": 1}}, "no uniform 'tnit'. Did you mean"),
        ({"fragment_shader": TINTED, "uniforms": {"colour": 1}}, "no uniform 'colour'"),
        ({"fragment_shader": TINTED, "uniforms": {"tint": (1, 2)}}, "tint takes 3 numbers"),
        ({"fragment_shader": TINTED, "uniforms": {"tint": "red"}}, "tint takes 3 numbers"),
        ({"fragment_shader": TINTED, "uniforms": {"count": 1.5}}, "takes 1 whole number"),
        ({"fragment_shader": TINTED, "uniforms": [1]}, "must map names"),
    ],
)
def test_mistakes_get_one_clear_message(ball, drawn, keywords, words):
    with pytest.raises(mc.Error, match=words):
        drawn(ball, VIEW, PROJECTION, **keywords)


def test_six_textures_leave_ours_alone_and_a_seventh_is_refused(ctx, drawn):
    names = list("abcdefg")
    textures = {name: ctx.texture((1, 1), 1, np.float32([1]), dtype="f4") for name in names}
    total = " + ".join(f"texture({name}, vec2(0.5)).r" for name in names)
    keywords = {"fragment_shader": shader(total, f"uniform sampler2D {', '.join(names)};")}
    with mc.Isosurface("sphere", ctx=ctx, resolution=(260, 260, 9), lipschitz=1) as surface:
        with pytest.raises(mc.Error, match="may hold 6 textures"):
            drawn(surface, VIEW, PROJECTION, **keywords, uniforms=textures)
        textures["g"].use(1)
        found = drawn(surface, VIEW, PROJECTION, **keywords, uniforms=textures | {"g": 1})
        np.testing.assert_array_equal(found[..., 0], 7 * drawn(surface, VIEW, PROJECTION)[..., 3])
