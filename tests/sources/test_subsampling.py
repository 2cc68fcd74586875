import pickle

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.meshing.emptiness import only_mesh
from mcubes_gpu.rendering.subject import prepared
from mcubes_gpu.sources import subsampling
from tests.oracle import assert_same_mesh, noise
from tests.surfaces import request_of

LABELS = (noise((21, 25, 31)) * 3).astype(np.uint8)


def blurred_label():
    return request_of(LABELS, label=1, blur=1.0, closed=True)


def test_a_blurred_and_closed_label_can_be_sent_to_another_process():
    sent = pickle.loads(pickle.dumps(blurred_label()))
    assert_same_mesh(only_mesh(sent), mc.extract(LABELS == 1, blur=1, closed=True))


def test_a_subsample_keeps_its_label_its_caps_and_its_blurs_width_in_the_world(device, monkeypatch):
    monkeypatch.setattr(subsampling, "MAX_DRAWN_BYTES", 8 * 11 * 13 * 16)
    expected = mc.extract(mc.Volume(LABELS[::2, ::2, ::2] == 1, 2), blur=0.5, closed=True)
    assert len(expected.faces) > 1000
    assert_same_mesh(only_mesh(prepared(blurred_label(), device.capabilities)), expected)


def test_a_subsample_keeps_the_default_level_of_the_whole(device, monkeypatch):
    monkeypatch.setattr(subsampling, "MAX_DRAWN_BYTES", 27)
    data = np.zeros((5, 5, 5), np.uint8)
    data[1, 1, 1] = 10  # which the subsample misses
    source = subsampling.fitted(request_of(data).source, device.capabilities)
    assert (source.grid.shape, source.default_level()) == ((3, 3, 3), pytest.approx(5))
