"""Sharp edges, against solids whose edges are known."""

import threading
import tracemalloc

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial import KDTree

import mcubes_gpu as mc
from tests import oracle
from tests.distances import distances, points_on, topology
from tests.oracle import face_normals, is_closed, welded
from tests.solids import Box

CELL = 2 / 63
CUBE = (0.5, 0.5, 0.5)
BOX, DRILLED = Box(3), Box(3, bore=0.2)


def sharp(source, resolution=64, **options):
    return mc.extract(source, resolution=resolution, sharp=True, **options)


def errors(solid, mesh, cell=CELL):
    """From its edges to the mesh, and from the mesh to it."""
    there, back = distances(solid.edge_points(), mesh), solid.distances(points_on(mesh))
    return np.array([there.max(), back.max()]) / cell


def assert_sound(mesh):
    assert mesh.is_watertight
    assert is_closed(welded(mesh))
    assert np.linalg.norm(face_normals(mesh), axis=1).min() > 0
    np.testing.assert_allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-5)


def shaded(mesh, path):
    """As a reader finds it: the cosine between each corner's normal and its face's."""
    mesh.save(path)
    read = trimesh.load(path, process=False)
    (read,) = read.geometry.values() if isinstance(read, trimesh.Scene) else [read]
    return np.einsum("fcx,fx->fc", read.vertex_normals[read.faces], read.face_normals)


@pytest.mark.parametrize(
    ("turn", "half", "resolution"),
    [
        *((seed, BOX.half, 64) for seed in (0, 6, 20, 23, 25, 175, 217)),
        *((turn, CUBE, 64) for turn in [(0, 0, 0), (0, 0, 45), (30, 0, 0)]),
        ((30, 0.5, 0), (0.5, 0.375, 0.25), 64),
        # Samples lie on these ones' faces, edges or corners.
        *((turn, CUBE, 65) for turn in [(0, 0, 0), (45, 0, 45), (45, 35.26439, 0), (1, 0.5, 0)]),
    ],
)
def test_a_box_turned_any_way_gets_its_edges(turn, half, resolution):
    box = Box(turn, half)
    mesh = sharp(box.field, resolution)
    assert (errors(box, mesh) < (0.05, 0.1)).all()
    assert_sound(mesh)
    assert topology(mesh) == [(2, 0)]
    assert mesh.area == pytest.approx(8 * np.dot(half, np.roll(half, 1)), rel=1e-4)  # so no fold


@pytest.mark.parametrize("turn", [1, 54, 102, (0, 0, 0)])
def test_so_does_one_with_a_hole(turn):
    box = Box(turn, bore=0.2)
    mesh = sharp(box.formula)
    assert (errors(box, mesh) < (0.1, 0.15)).all()
    assert_sound(mesh)
    assert topology(mesh) == [(0, 0)]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (lambda *p: BOX.field(*p) ** 3, {}),
        (lambda *p: BOX.field(*p) < 0, {}),
        (lambda *p: 1e-30 * np.expm1(9 * BOX.field(*p)), {}),
        (
            lambda *p: (
                BOX.distances(np.stack(p, -1).reshape(-1, 3)).reshape(p[0].shape)
                * np.sign(BOX.field(*p))
            ),
            {},
        ),
        (f"5 - 40 * {BOX.formula}", {"level": 5, "inside": "above"}),
        (f"{BOX.formula} - a * t", {"params": {"a": 0.5}, "time": 0.2, "level": -0.1}),
        (BOX.formula, {"resolution": (30, 64, 100)}),
        (BOX.formula, {"lipschitz": 1, "topology": "trilinear"}),
        (BOX.field, {"lipschitz": 1}),
    ],
)
def test_the_field_need_not_be_a_distance_and_options_apply(source, options):
    assert (errors(BOX, sharp(source, **options)) < (0.05, 0.1)).all()


def test_a_scene_with_a_long_loop_is_probed_in_full(tmp_path):
    (scene := tmp_path / "long.glsl").write_text(
        "float field(vec3 p) { for (int i = 0; i < 15000; i++) p = p.yzx;"
        " p = abs(p); return max(p.x, max(p.y, p.z)) - 0.5; }"
    )
    assert sharp(scene, 6).volume == pytest.approx(1, rel=1e-3)


def test_far_from_the_origin_and_never_beyond_the_bounds():
    low = np.array([1e6 - 1, -1, -0.2])

    def field(x, y, z):
        assert z.min() >= low[2]
        return BOX.field(x - 1e6, y, z)

    mesh = sharp(field, bounds=(low, (1e6 + 1, 1, 1)), closed=True)
    assert_sound(mesh)
    mesh.vertices[:, 0] -= 1e6
    assert distances((edges := BOX.edge_points())[edges[:, 2] > -0.19], mesh).max() < 0.05 * CELL


@pytest.mark.parametrize(
    ("formula", "tip", "volume"),
    [
        ("abs(x) + abs(y) + abs(z) - 0.75", (0, 0, 0.75), 4 / 3 * 0.75**3),
        ("max(sqrt(x^2 + y^2) + 0.6 * z - 0.3, -z - 0.5)", (0, 0, 0.5), np.pi * 0.6**2 / 3),
        ("max(abs(x) - 0.6, abs(y) - 0.6, abs(z) - 0.6, min(x, y, z))", (0, 0, 0), 7 * 0.6**3),
    ],
)
def test_four_faces_a_cone_and_a_hollow_corner(formula, tip, volume):
    mesh = sharp(formula)
    assert_sound(mesh)
    assert distances(np.array([tip], float), mesh)[0] < 0.05 * CELL
    assert mesh.volume == pytest.approx(volume, rel=2e-3)


def test_bricks_and_caps(tmp_path):
    options = {"resolution": 24, "bounds": (-0.45, 0.5)}
    mesh = sharp(DRILLED.formula, closed=True, **options)
    for one in (mesh, sharp(DRILLED.formula, closed=True, brick=9, **options)):
        assert_sound(one)
        assert topology(one) == topology(mc.extract(DRILLED.formula, closed=True, **options))
        assert one.volume == pytest.approx(mesh.volume, rel=1e-4)
        assert (one.vertices.min(), one.vertices.max()) == (np.float32(-0.45), 0.5)
    assert shaded(mesh, tmp_path / "a.glb").mean() > 0.999
    assert topology(sharp(DRILLED.formula, **options)) == topology(
        mc.extract(DRILLED.formula, **options)
    )


@pytest.mark.parametrize("resolution", [12, 40])
def test_a_sphere_gains_accuracy_and_nothing_else(resolution):
    formula = "x^2 + y^2 + z^2 - 0.49"
    plain, mesh = mc.extract(formula, resolution=resolution), sharp(formula, resolution)
    np.testing.assert_array_equal(mesh.faces, plain.faces)
    before, after = (abs(np.linalg.norm(one.vertices, axis=1) - 0.7).max() for one in (plain, mesh))
    assert after < before / 20
    np.testing.assert_allclose(mesh.normals, mesh.vertices / 0.7, atol=0.005)


@pytest.mark.parametrize("radius", [0.3, 0.6, 1.3])
def test_a_rounded_edge_is_followed_but_gets_no_crease(radius):
    def field(*p):
        beyond = abs(np.stack(p, -1) @ BOX.axes) - BOX.half
        return np.linalg.norm(beyond.clip(0), axis=-1) + beyond.max(-1).clip(max=0) - radius * CELL

    plain, mesh = mc.extract(field, resolution=64), sharp(field)
    before, after = (abs(field(*points_on(one).T)).max() for one in (plain, mesh))
    assert after < 0.6 * before
    assert not mesh.creases.any()


@pytest.mark.parametrize(
    ("scene", "resolution"), [("gyroid", 32), ("metaballs", 24), ("cayley", 32)]
)
def test_a_coarse_smooth_scene_gets_no_crease(scene, resolution):
    assert not sharp(scene, resolution).creases.any()


@pytest.mark.parametrize(
    ("source", "resolution"),
    [
        ("mandelbulb", 32),
        ("sin(91 * x * y + 40 * z) + sin(77 * y * z) + cos(130 * x)", 16),
        (lambda x, y, z: np.random.default_rng(x.size).random(x.shape) - 0.5, 12),
        (Box(5, (0.6, 0.5, 0.012)).formula, 64),
        ("max(abs(z + 0.3 * x) - 0.05 * (0.7 - y), abs(x) - 0.5, -y - 0.6)", 64),
        ("sqrt(x) + max(abs(y), abs(z)) - 0.7", 32),
        ("x + y + z", 2),
    ],
)
def test_noise_thin_walls_and_nan_throw_no_vertex(source, resolution):
    plain = mc.extract(source, resolution=resolution, closed=True)
    mesh = sharp(source, resolution, closed=True)
    assert_sound(mesh)
    assert topology(mesh)
    assert KDTree(plain.vertices).query(mesh.vertices)[0].max() <= 2 * 2 / (resolution - 1)


@pytest.mark.parametrize("turn", [3, 8, (0, 0, 0)])
def test_a_simplified_box_is_small_and_keeps_its_edges_and_their_shading(turn, tmp_path):
    box = Box(turn)
    mesh = sharp(box.field).simplify(tolerance=CELL / 10)
    assert len(mesh.faces) <= 200
    assert (errors(box, mesh) < (0.05, 0.1)).all()
    assert shaded(mesh, tmp_path / "a.glb").min() > 0.999


@pytest.mark.parametrize("suffix", [".glb", ".obj"])
def test_files_shade_a_crease_as_one_and_a_curve_as_a_curve(suffix, tmp_path):
    mesh = sharp(DRILLED.formula)
    cosines = shaded(mesh, tmp_path / f"a{suffix}")
    assert np.quantile(cosines, 0.001) > 0.98
    assert (cosines < 0.9999).mean() > 0.05
    assert mesh.is_watertight


def test_creases_follow_what_a_user_does_to_the_mesh(tmp_path):
    mesh = sharp(BOX.formula, 20).largest()
    mesh.vertices, mesh.normals = (
        rows @ BOX.axes.astype("f4") for rows in (mesh.vertices, mesh.normals)
    )
    assert shaded(mesh, tmp_path / "a.glb").min() > 0.999
    other = mc.extract("sphere")
    mesh.vertices, mesh.normals, mesh.faces = other.vertices, other.normals, other.faces
    assert shaded(mesh.largest(), tmp_path / "b.glb").min() > 0.99


def test_a_picture_of_a_box_has_three_flat_colours(command):
    words = ["render", BOX.formula, "--resolution", 24, "--size", "200x200", "--transparent"]
    shares = []
    for more in ([], ["--sharp"]):
        assert command(*words, *more, "-o", "a.png")[::2] == (0, "")
        pixels = np.asarray(Image.open("a.png")).reshape(-1, 4)
        counts = np.unique(pixels[pixels[:, 3] == 255], axis=0, return_counts=True)[1]
        shares.append(np.sort(counts)[-3:].sum() / counts.sum())
    assert shares[0] < 0.7 < 0.93 < shares[1]


def test_smoothing_leaves_the_creases_where_they_are():
    assert (errors(BOX, sharp(BOX.formula, smooth=10)) < (0.05, 0.1)).all()


def test_a_function_is_called_on_the_callers_thread_and_the_screen_shows_the_mesh():
    threads = set()

    def field(x, y, z):
        threads.add(threading.current_thread())
        return BOX.field(x, y, z)

    with mc.Isosurface(field, resolution=20, sharp=True) as surface:
        for surface.level in (0, 0.1):
            mesh = surface.mesh()
            oracle.assert_same_mesh(mesh, sharp(BOX.field, 20, level=surface.level))
            np.testing.assert_array_equal(surface.triangles("indexed"), mesh.vertices[mesh.faces])
        with pytest.raises(mc.Error, match="--sharp needs the indexed mode"):
            surface.triangles()
    assert threads == {threading.current_thread()}


def test_memory_follows_the_surface():
    peaks = []
    for resolution in (100, 200):
        tracemalloc.start()
        faces = len(sharp(BOX.formula, resolution).faces)
        peaks.append(tracemalloc.get_traced_memory()[1] / faces)
        tracemalloc.stop()
    assert peaks[1] < min(peaks[0], 400)


@pytest.mark.parametrize(
    ("source", "options"),
    [(oracle.dot(), {}), (mc.Particles(np.eye(3), 0.5), {}), ("sphere", {"blur": 1})],
)
def test_it_is_refused_where_there_are_only_samples(source, options):
    with pytest.raises(mc.Error, match="scenes, formulas and functions"):
        mc.extract(source, sharp=True, **options)


def test_export_writes_it_and_labels_refuse_it(command):
    status, out, _ = command("export", BOX.formula, "--sharp", "--resolution", 20, "-o", "a.stl")
    assert (status, out.split()[-1]) == (0, "watertight")
    assert trimesh.load("a.stl").volume == pytest.approx(8 * BOX.half.prod(), rel=1e-4)
    np.save("a.npy", oracle.dot("u1"))
    status, _, complaint = command("export", "a.npy", "--all-labels", "--sharp", "-o", "a.glb")
    assert status and "scenes, formulas and functions" in complaint
    assert not len(sharp("x + 5").faces)


@given(seed=st.integers(0, 9999), resolution=st.integers(3, 24), closed=st.booleans())
def test_any_small_csg_stays_a_manifold(seed, resolution, closed):
    rng = np.random.default_rng(seed)
    turns = [int(rng.integers(999)), (0, 0, 0), (0, 0, 45)]
    a, b, c = (
        Box(
            turns[rng.integers(3)],
            rng.integers(1, 9, 3) / 8,
            rng.choice([0, 0.25]),
            rng.integers(-4, 5, 3) / 8,
        )
        for _ in range(3)
    )

    def field(*p):
        return np.maximum(np.minimum(a.field(*p), b.field(*p)), -c.field(*p))

    plain = mc.extract(field, resolution=resolution, closed=closed)
    mesh = sharp(field, resolution, closed=closed)
    if len(plain.faces):
        assert topology(mesh)
        assert np.linalg.norm(face_normals(mesh), axis=1).min() > 0
        assert abs(mesh.vertices).max() <= 1
        assert KDTree(plain.vertices).query(mesh.vertices)[0].max() <= 4 / (resolution - 1)
        if closed:
            assert_sound(mesh)
