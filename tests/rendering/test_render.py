from pathlib import Path

import av
import numpy as np
import pytest

from tests.pictures import frames_of

SMALL = ["--resolution", 24, "--size", "160x120"]


def test_a_transparent_picture_has_soft_edges_in_the_surfaces_own_colour(render):
    picture = render("sphere", *SMALL, "--transparent")
    alpha = picture[..., 3]
    assert (alpha[0, 0], alpha[60, 80]) == (0, 255)
    assert ((alpha > 0) & (alpha < 255)).sum() > 50
    opaque, share = render("sphere", *SMALL), alpha[..., None] / 255
    assert abs(share * picture[..., :3] + (1 - share) * opaque[0, 0] - opaque).max() < 2.5


def test_proportions_are_true_and_the_data_are_framed(render):
    np.save("cube.npy", np.ones((5, 5, 5)))
    words = ["cube.npy", "--level", 0.5, "--closed", "--spacing", 3, 0.001, 1, "--transparent"]
    rows, columns = np.nonzero(render(*words, "--camera", -90, 0, "--size", "300x300")[..., 3])
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(3, rel=0.03)
    assert 0 < columns.min() < 30
    assert columns.min() + columns.max() == pytest.approx(299, abs=1)


@pytest.mark.parametrize(("clip", "kept_rows"), [("z:0.5", slice(62, None)), ("-z:0.5", slice(58))])
def test_the_clip_plane_cuts_where_it_says(render, clip, kept_rows):
    words = ["sphere", *SMALL, "--transparent", "--camera", "0,0"]
    whole, cut = render(*words)[..., 3], render(*words, "--clip", clip)[..., 3]
    np.testing.assert_array_equal(cut[kept_rows], whole[kept_rows])
    assert cut.sum() == pytest.approx(whole.sum() / 2, rel=0.02)


def test_back_faces_are_tinted(render):
    front, back = (
        render("sphere", *SMALL, "--inside", side)[60, 80] for side in ("below", "above")
    )
    assert front[0] > front[2] + 40
    assert back[2] > back[0] + 40


def test_shadings_differ_as_their_names_say_in_every_mode(render):
    words = ["sphere", "--resolution", 6, "--size", "160x120"]
    smooth, flat, wire = (render(*words, "--shading", s) for s in ("smooth", "flat", "wireframe"))

    def even(picture):
        return (abs(np.diff(picture[45:75, 65:95], axis=0)).max(axis=2) == 0).mean()

    assert even(flat) > 0.6 > 0.3 > even(smooth)
    assert 0.02 < (wire[..., 0] < flat[..., 0] - 30).mean() < 0.2
    for mode in ("geometry-shader", "indexed"):
        assert abs(render(*words, "--shading", "wireframe", "--mode", mode) - wire).mean() < 0.1


def test_the_box_comes_with_three_coloured_axes(render):
    picture = render(
        "sphere", "--resolution", 8, "--box", "--level", -5, said="no surface"
    ).reshape(-1, 3)
    for channel in range(3):
        assert (
            picture[:, channel] > np.delete(picture, channel, axis=1).max(axis=1) + 30
        ).sum() > 20


def test_a_turntable_gif_goes_once_round(command, render):
    words = ["--camera", "-60,25", "--frames", 4, "-o", "a.gif"]
    assert command("render", "flange", *SMALL, *words)[0] == 0
    frames = frames_of("a.gif")
    opposite = render("flange", *SMALL, "--camera", "120,25")
    assert len(frames) == 4
    assert np.argmin([abs(frame - opposite).mean() for frame in frames]) == 2


def test_an_mp4_follows_time_at_any_size(command):
    words = ["sphere", "--resolution", 24, "--animate", "time", "--frames", 8, "--size", "161x121"]
    assert "162x122, 8 frames" in command("render", *words, "-o", "a.mp4")[1]
    with av.open("a.mp4") as movie:
        areas = [(frame.to_ndarray(format="gray") > 60).sum() for frame in movie.decode()]
    assert len(areas) == 8
    assert (areas[1] / areas[3]) ** 0.5 == pytest.approx(1.1 / 0.9, rel=0.03)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "a.jpeg"], "ends in .png"),
        (["-o", "a.png", "--frames", 5], "one frame"),
        (["-o", "a.gif", "--transparent"], "Only a PNG"),
        (["-o", "a.gif", "--frames", 10**6], "2 billion"),
        (["-o", "a.gif", "--animate", "time"], "does not change with time"),
        (["-o", "a.png", "--clip", "w:2"], "z:0.5"),
        (["-o", "a.png", "--camera", "1,2,0"], "ZOOM"),
    ],
)
def test_what_cannot_be_rendered_is_named(command, words, message):
    status, _, err = command("render", "flange", *SMALL, *words)
    assert status != 0
    assert message in err
    assert not list(Path().iterdir())
