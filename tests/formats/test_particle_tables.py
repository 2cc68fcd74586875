"""A header is understood or is the cause of an error. No row goes, or column is guessed, unsaid."""

from pathlib import Path

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.sources.particles import batches_of

POINTS = np.random.default_rng(0).uniform(0, 10, (8, 3)).round(2)


def read(layout, before="", after=""):
    rows = [layout.format(*point, n=at + 1, nm=1000 * point[2]) for at, point in enumerate(POINTS)]
    Path("a.txt").write_text(before + "\n".join(rows) + f"\n{after}", encoding="utf-8")
    (found,) = batches_of(mc.Particles("a.txt"), np.zeros(3), 1)
    np.testing.assert_allclose(found[:, :3], POINTS, rtol=1e-6)
    return found[0, 3]


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ("x (m) y (m) z (m) mass (kg)", "{} {} {} 0.5"),
        ("id x [mm] y [mm] z [mm]", "{n} {} {} {}"),
        ("centroid_z,centroid_y,centroid_x", "{2},{1},{0}"),
        ("Z Position\tY Position\tX Position", "{2}\t{1}\t{0}"),
        ("id  Position Z  Position Y  Position X", "{n} {2} {1} {0}"),
        ("vx vy vz posX posY posZ", "1 2 3 {} {} {}"),
        ("n,XM,YM,ZM,x_error,y_error,z_error", "{n},{},{},{},1,1,1"),
        ("ITEM: ATOMS id type xu yu zu", "{n} 1 {} {} {}"),
        ("x (µm);y (µm);z (nm)", "{0};{1};{nm}"),
        ("x,y,z\num,um,nm", "{0},{1},{nm}"),
        ("x,y,z", "{},{},{},"),
        ("name,x,y,z", "a;b,{},{},{}"),
        ("name;x;y;z", "a,b;{};{};{}"),
        ("name,x,y,z", "well # 3,{},{},{}"),
        ("name x y z", '"a b" {} {} {}'),
    ],
)
def test_a_header_picks_the_columns(header, layout):
    assert read(layout, header + "\n") == read("{} {} {}")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("r", 0.5),
        ("r (um)", 0.5),
        ("Radius [nm]", 500),
        ("diameter", 1),
        ("equivalent_diameter", 1),
    ],
)
def test_a_radius_may_go_by_several_names(info, name, value):
    assert read(f"{value},{{}},{{}},{{}}", f"{name},x (um),y (um),z (um)\n") == 0.5
    facts = info("a.txt")
    assert facts["columns"].endswith(f"z from 'z (um)', radius from '{name}'")
    assert facts["unit"] == mc.extract("a.txt", resolution=8).unit == "um"


@pytest.mark.parametrize(
    ("before", "layout", "after", "said"),
    [
        ("east north up\n", "{} {} {}", "", "Line 1 .* not understood"),
        ("foo_z foo_y foo_x\n", "{2} {1} {0}", "", "x from column 3"),
        ("", "{} {} {} 0 0 1", "", "6 columns and no header"),
        ("", "{} {} {} 30.5", "", "radius from column 4"),
        ("x,y,z,size\n", "{},{},{},1", "", "'size' is not used"),
        ("x,y,z,x,y,z\n", "{},{},{},1,2,3", "", "more than one position"),
        ("name,x,y,z\n", "a,{},{},{}", "#2,1,2,3", "look like rows.*10"),
        ("8\n\n", "C {} {} {}", "C 1 2 3", "more than its count"),
    ],
)
def test_a_guess_is_told_of(before, layout, after, said):
    with pytest.warns(UserWarning, match=said):
        read(layout, before, after)


def test_an_index_that_passes_for_x_is_told_of():
    np.savetxt("a.txt", np.c_[np.arange(8), POINTS])
    with pytest.warns(UserWarning, match="4 columns and no header"):
        mc.Particles("a.txt")


@pytest.mark.parametrize(
    ("before", "layout", "cause"),
    [
        ("x y z\n", "{} {} {} 0.5", "which columns"),
        ("id x y z particle mass\n", "{n} {} {} {} 2", "which columns"),
        ("id,vx,vy,vz\n", "{n},{},{},{}", "which columns"),
        ("x (px),y (px),z (um)\n", "{},{},{}", "units"),
        ("x,y,z\nNA,NA,NA\n", "{},{},{}", "line 2"),
        ("x,y,z\n,,3\n", "{},{},{}", "line 2"),
    ],
)
def test_what_is_not_understood_is_an_error(before, layout, cause):
    with pytest.raises(mc.Error, match=cause):
        read(layout, before)


def test_a_ply_mesh_is_read_as_particles_with_a_warning():
    (mesh := mc.extract("sphere", resolution=6)).save("a.ply")
    with pytest.warns(UserWarning, match="a.ply is a mesh"):
        assert len(mc.Particles("a.ply")) == len(mesh.vertices)
