"""The list of names and colours."""

import itertools

import numpy as np
import pytest
from PIL import ImageDraw

from mcubes_gpu.rendering import lettering, name_list
from tests.pictures import ball, box_around, picture

pytestmark = pytest.mark.one_driver


@pytest.fixture
def lettered(monkeypatch):
    """All the text that is drawn."""
    words, draw = [], ImageDraw.ImageDraw.text
    name_list._names.cache_clear()
    monkeypatch.setattr(
        ImageDraw.ImageDraw, "text", lambda *a, **k: (words.append(a[2]), draw(*a, **k))
    )
    return words


def test_each_mesh_is_listed_by_name_beside_its_colour_and_clear_of_the_surfaces(lettered):
    meshes = {"Liver": ball().styled(color="red"), "Milz": ball(1, (2, 0, 0)).styled(color="blue")}
    seen = picture(meshes, (400, 300), legend=True, background="black")
    assert lettered == ["Liver", "Milz"]
    red, blue = (
        box_around((seen[:, :25] == color).all(axis=2)) for color in ((255, 0, 0), (0, 0, 255))
    )
    assert red[3] <= blue[1] and red[0] == blue[0]
    is_lettering = (np.ptp(seen, axis=2) == 0) & (seen[..., 0] > 200)
    is_surface = seen[:, 25:, 0] > seen[:, 25:, 1] + 50
    assert box_around(is_lettering[:, :100])[2] < 25 + box_around(is_surface)[0] < 100


def test_labels_levels_and_atoms_have_their_names(lettered, render):
    data = np.zeros((8, 4, 4), "u1")
    data[1:3, 1:3, 1:3], data[5:7, 1:3, 1:3] = 2, 7
    np.save("a.npy", data)
    with open("names.txt", "w") as names, open("a.xyz", "w") as atoms:
        names.write("7 Heart 255 0 0 255\n")
        atoms.write("1\n\nN 4 2 2\n")
    render("a.npy", "--legend", "--all-labels", "--names", "names.txt", "--size", "300x200")
    render("a.npy", "--legend", "--level", 1.5, "--atoms", "a.xyz", "--size", "300x200")
    assert lettered == ["label 2", "Heart", "level 1.5", "N"]


@pytest.mark.parametrize(
    ("count", "length", "size"),
    list(itertools.product([1, 25, 120, 2000], [5, 200], [(1280, 720), (200, 600)])),
)
def test_a_list_stays_in_its_room_and_counts_what_it_leaves_out(lettered, count, length, size):
    entries = tuple((f"{n}".ljust(length, "x"), (1.0, 0.0, 0.0)) for n in range(count))
    ((image, _, top, _),) = name_list.list_of_names(entries, size, (0.0, 0.0, 0.0))
    assert top >= 0 and image.width <= 0.41 * size[0]
    if len(lettered) < count:
        assert lettered[-1] == f"{count - len(lettered) + 1:,} more"
        assert count > 25 and (count, length, size) != (120, 5, (1280, 720))


def test_a_name_gets_a_font_that_has_its_characters_or_else_a_warning():
    assert "DejaVuSans.ttf" in lettering.font_of(12, "Łódź β").path
    assert "DejaVuSans.ttf" not in lettering.font_of(12, "gate \N{SCRIPT SMALL G}").path
    with pytest.warns(UserWarning, match="drawn as boxes"):
        picture({"\U000f0001": ball()}, legend=True, camera=(0, 0))
