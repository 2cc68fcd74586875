"""The viewer shows what was chosen when a source was opened, and keeps to it."""

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.sources import particle_grid
from mcubes_gpu.viewer import export, level_editing
from tests import oracle

DISTANCES = np.linalg.norm(np.indices((12, 12, 12)) - 5.5, axis=0) - 3
ROW = np.arange(20)[:, None] * (5.03, 0.1, 0)


@pytest.mark.parametrize(("first", "then", "side"), [(None, 1, "below"), (1, 0, "above")])
def test_moving_adding_and_rebuilding_keep_the_side(start, first, then, side):
    np.save("a.npy", DISTANCES)
    state = (session := start("a.npy", level=first)).state
    assert "--inside" not in export.command_line(state)
    level_editing.move(state, then)
    assert f"--inside {side}" in export.command_line(state)
    level_editing.add(state, -1)
    state.opener.rebuild(closed=True)
    session.settle()
    assert [part.settings.inside for part in state.live.parts] == [side, side]


def test_labels_are_shown_as_their_mask_until_the_level_moves(start):
    labels = np.where(DISTANCES < 0, np.repeat([1, 40], 6), 0).astype(np.uint8)
    np.save("a.npy", labels)
    state = (session := start("a.npy")).state

    def assert_shows(data, level):
        session.settle()
        corners = np.unique(session.drawn().reshape(-1, 3).round(4), axis=0)
        oracle.assert_same_points(corners, oracle.crossings(data.astype(float), level))

    state.opener.rebuild(closed=True)
    assert_shows(labels > 0, 0.5)
    assert "--level" not in export.command_line(state)
    level_editing.move(state, 20)
    assert_shows(labels, 20)


def test_small_particles_are_all_shown_and_their_radius_is_in_the_title(start):
    session = start(mc.Particles(ROW, 0.2))
    session.settle()
    assert len(np.unique((session.drawn()[..., 0] / 5.03).round())) == 20
    assert "radius 0.2" in session.title


def test_particles_too_small_to_draw_are_refused_and_not_lost(start, monkeypatch):
    monkeypatch.setattr(particle_grid, "_MAX_DRAWN", 1000)
    with pytest.raises(mc.Error, match="keep every particle"):
        start(mc.Particles(ROW, 0.2))
