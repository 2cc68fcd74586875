import pickle
import tracemalloc
import weakref
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.sources import particles
from tests.oracle import assert_same_mesh, assert_same_surface

POINTS = np.array([[0, 0, 0], [1.5, 0.25, -0.5], [-1, 2, 0.125]])


def surface(positions, radius=1):
    return mc.extract(mc.Particles(positions, radius), resolution=24)


@pytest.mark.parametrize("level", [0, 0.07, -0.04])
def test_the_surface_is_that_of_the_distance_to_the_nearest_ball(level):
    rng = np.random.default_rng(0)
    centres, radii = rng.uniform(-1.2, 1.2, (60, 3)), rng.uniform(0.05, 0.5, 60)

    def distance(*axes):
        offsets = np.stack(axes, axis=-1)[..., None, :] - centres
        return (np.linalg.norm(offsets, axis=-1) - radii).min(axis=-1)

    grid = {"bounds": (-1, 1), "resolution": (30, 21, 43)}
    found = mc.extract(mc.Particles(centres, radii), level, **grid)
    assert_same_surface(found, mc.extract(distance, level, **grid), tolerance=1e-4)


@pytest.mark.parametrize("centre", [(0, 0, 0), (1e9, -1e7, 3)])
def test_one_ball_is_whole_by_default_wherever_it_is(centre):
    mesh = mc.extract(mc.Particles([centre], 2), resolution=64)
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(32 / 3 * np.pi, rel=0.005)


def test_a_wide_blur_shrinks_a_ball_and_leaves_it_closed():
    sharp, soft = (mc.extract(mc.Particles([[0, 0, 0]], 1), resolution=48, blur=n) for n in (0, 5))
    assert soft.is_watertight
    assert 0.6 * sharp.volume < soft.volume < sharp.volume


def test_batches_give_what_one_array_does(tmp_path, monkeypatch):
    monkeypatch.setattr(particles, "BATCH", 16)
    monkeypatch.setattr(particles, "_MAX_IN_MEMORY", 20)
    points = np.random.default_rng(0).normal(size=(100, 3))
    radii = np.linspace(0.2, 0.6, 100)
    np.save(tmp_path / "a.npy", np.column_stack([points, radii]))

    def refilled(buffer=np.empty((10, 3))):  # noqa: B008
        for batch in np.split(points, 10):
            buffer[:] = batch
            yield buffer

    expected, streamed = surface(points, radii), mc.Particles(refilled(), radii)
    for _ in range(2):
        assert_same_mesh(mc.extract(streamed, resolution=24), expected)
    assert_same_mesh(surface([points[:0], points[:1], points[1:]], radii), expected)
    assert_same_mesh(surface(points.tolist(), radii.tolist()), expected)
    assert_same_mesh(mc.extract(tmp_path / "a.npy", resolution=24), expected)
    assert_same_surface(mc.extract(streamed, resolution=24, brick=9), expected)


def test_a_long_stream_is_not_held_in_memory(monkeypatch):
    monkeypatch.setattr(particles, "_MAX_IN_MEMORY", 0)
    peaks = []
    for _ in range(2):  # one may also count Python's table of interned strings being rebuilt
        tracemalloc.start()
        cloud = mc.Particles((np.full((50_000, 3), n, float) for n in range(60)), 1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len(cloud) == 3_000_000
    assert min(peaks) < 8e6  # of 72 MB


def test_no_particles_give_no_surface(tmp_path):
    (tmp_path / "a.csv").write_text("x,y,z\n")
    for nothing in ([], np.empty((0, 3)), iter([]), tmp_path / "a.csv"):
        assert not len(surface(nothing).faces)


def text(layout, before="", end="\n"):
    return (before + "".join(layout.format(*point) + "\n" for point in POINTS)).replace("\n", end)


PLY = "ply\nformat {} 1.0\ncomment é\nelement vertex 3\n{}element face 0\nend_header\n"
XYZ = "".join(f"property double {axis}\n" for axis in "xyz")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xyz", text("{} {} {}")),
        ("a.XYZ", text("  {}\t{}\t{} ", "\n# a scan\n", "\r\n") + "\r\n"),
        ("a.csv", text("{}, {}, {}", "\ufeffx, y, z\n", "\r\n") + ",,\r\n"),
        ("a.csv", text('"a, b",{2},{1},{0},', '"name","Z (mm)","Y (mm)","X (mm)",\n')),
        ("a.csv", text("{};{};{};255;0;0", "x;y;z;r;g;b\n")),
        ("a.csv", text("{};{};{}", "sep=;\n").replace(".", ",").replace("-", "−")),
        ("a.csv", text("{2},,{1},{0}", "Run 7,,,\n,,,\nz,,y,x\nmm,,mm,mm\n")),
        ("a.tsv", text("7\t{}\t{}\t{}", "\tx\ty\tz\n")),
        ("a.tsv", text("site A\t{}\t{}\t{}", "id\tx (mm)\ty (mm)\tz (mm)\n")),
        ("a.txt", text('"1" {} {} {}', '"x" "y" "z"\n')),
        ("a.txt", text("7 {} {} {} # one", "# columns: id x y z\n")),
        ("a.txt", text("{} {} {} 1 2 3", "//X Y Z R G B\n3\n")),
        ("a.csv", text("9,{},{},{}", '"density","Points:0","Points:1","Points:2"\n')),
        ("a.csv", text("#00ff00,{},{},{}", "colour,x_mm,y_mm,z_mm\n")),
        ("a.csv", text("7,{},{},{}", ",0,1,2\n")),
        ("a.xyz", text("1 2 {} {} {}", "3\nProperties=id:I:1:type:I:1:pos:R:3\n")),
        ("a.xyz", text("1 O {} {} {}", "3\n\n")),
        ("a.txt", text("7 {} {} {}", "# id x y z\n")),
        ("a.xyz", text("6 {} {} {}", "3\n1 2 3\n")),
        ("a.ply", text("{} {} {}", PLY.format("ascii", XYZ), "\r\n")),
        ("a.ply", PLY.format("binary_big_endian", XYZ).encode() + POINTS.astype(">f8").tobytes()),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert_same_mesh(surface(tmp_path / name), surface(POINTS))


@pytest.mark.parametrize(
    "content",
    [
        text("{},{},{}", "0,1,2\n"),
        text("{}\t{}\t{}", "east\tnorth\tup\n"),
        text("{} {} {} 0 0 1"),
        text("C {} {} {}", "3\n\n") + text("C 9 9 9", "3\nthe next frame\n"),
    ],
)
def test_files_that_take_a_guess_say_so(tmp_path, content):
    (tmp_path / "a.xyz").write_text(content)
    with pytest.warns(UserWarning, match="a.xyz"):
        assert_same_mesh(surface(tmp_path / "a.xyz"), surface(POINTS))


@pytest.mark.parametrize("content", [text("{} {} {} 0.5"), text("0.5,{},{},{}", "radius,x,y,z\n")])
def test_a_files_radii_count_unless_one_is_given(tmp_path, content):
    (tmp_path / "a.txt").write_text(content)
    assert_same_mesh(surface(tmp_path / "a.txt", None), surface(POINTS, 0.5))
    assert_same_mesh(surface(tmp_path / "a.txt", 1), surface(POINTS, 1))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "x,y,z\n1,2,3\n1,,3\n", "line 3"),
        ("a.csv", "1,2,3\n4,5\n", "line 2"),
        ("a.csv", "1,2,x\n4,5,6\n", "line 1"),
        ("a.txt", "1,5 2,5 3,5\n", "line 1.*decimal points"),
        ("a.csv", "x,y,z\n#DIV/0!,2,3\n1,2,3\n", "line 2"),
        ("a.csv", "1,2,3\n#N/A,2,3\n", "line 2"),
        ("a.csv", "", "no rows"),
        ("a.txt", "1 2 3\n1 nan 3\n", "line 2.*finite"),
        ("a.txt", "Dear all,\nhere are the points.\n", "no rows of numbers"),
        ("a.csv", "a,b,c,d\n1,2,3,4\n", "which columns"),
        ("a.csv", "a,b,c,d,e\n1,2,3,4,5\n", "which columns"),
        ("a.csv", "x,y,radius\n1,2,3\n", "which columns"),
        ("a.xyz", "3\n\nC 1 2 3\n", "lacks 2"),
        ("a.ply", PLY.format("binary_little_endian", XYZ) + "x" * 30, "lacks 2"),
        ("a.ply", "solid\n", "PLY header"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(mc.Error, match=f"{name}.*{cause}"):
        mc.extract(tmp_path / name)


@pytest.mark.parametrize(
    ("positions", "radius", "cause"),
    [
        ([[0, 0, 0], [0, np.nan, 0]], 1, "finite.*particle 1 "),
        (POINTS, [1, 1, np.inf], "finite.*particle 2 "),
        (POINTS, [1, -1, 1], "negative.*particle 1 "),
        (POINTS, np.nan, "finite"),
        (POINTS, 0, "positive"),
        (POINTS, [1, 2], "3 positions but 2 radii"),
        (POINTS[:, :2], 1, r"\(N, 3\)"),
        ([1, 2, 3], 1, r"\(N, 3\)"),
        (5, 1, "must be an array"),
    ],
)
def test_bad_particles_are_refused(positions, radius, cause):
    with pytest.raises(mc.Error, match=cause):
        mc.Particles(positions, radius)


@pytest.mark.parametrize("name", ["positions", "radius"])
def test_particles_cannot_be_changed(name):
    with pytest.raises(AttributeError, match=name):
        setattr(mc.Particles(POINTS, 1), name, 2)


def test_particles_can_be_pickled_and_weakly_referenced():
    cloud = mc.Particles(POINTS, 1)
    copy = pickle.loads(pickle.dumps(cloud))
    assert_same_mesh(mc.extract(copy, resolution=24), surface(POINTS))
    assert weakref.ref(cloud)() is cloud


def test_exported_points_are_the_vertices_and_come_back_as_particles(command):
    status, out, _ = command("export", "sphere", "--resolution", 20, "--points", "-o", "a.ply")
    mesh = mc.extract("sphere", resolution=20)
    assert status == 0
    assert f"{len(mesh.vertices):,} points" in out
    assert isinstance(trimesh.load("a.ply"), trimesh.PointCloud)
    rows = np.frombuffer(Path("a.ply").read_bytes().partition(b"end_header\n")[2], "<f4")
    np.testing.assert_array_equal(rows.reshape(-1, 6), np.hstack([mesh.vertices, mesh.normals]))
    assert ", watertight" in command("export", "a.ply", "--resolution", 32, "-o", "b.stl")[1]
    assert ".ply" in command("export", "sphere", "--points", "-o", "a.stl")[2]


@pytest.mark.parametrize("batch", [1, 1000])
def test_spheres_look_as_their_finely_meshed_surface_does(command, monkeypatch, batch):
    monkeypatch.setattr(particles, "BATCH", batch)
    np.save("a.npy", [[0, 0, 0, 1], [0.6, -0.5, 0.3, 0.6], [-1, 1, 0, 0.8], [0, 0, 0, 0.5]])
    for name, flags in [("a.png", ["--spheres"]), ("b.png", [])]:
        assert command("render", "a.npy", "--size", "200x150", *flags, "-o", name)[0] == 0
    spheres, meshed = (np.asarray(Image.open(name), int) for name in ("a.png", "b.png"))
    assert (meshed[..., 0] > meshed[..., 2]).sum() > 2000
    assert (abs(spheres - meshed).max(axis=2) > 12).sum() < 300  # the outlines
    assert "Only particles" in command("render", "sphere", "--spheres", "-o", "c.png")[2]


def test_spheres_alone_are_never_splatted(command, monkeypatch):
    monkeypatch.setattr("mcubes_gpu.sources.splatting._splat", lambda *_: pytest.fail("splatted"))
    np.save("a.npy", POINTS)
    assert command("render", "a.npy", "--spheres", "--size", "32x32", "-o", "a.png")[0] == 0
