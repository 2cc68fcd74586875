import pickle

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.meshing.extraction import extract_mesh, open_source
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.sources import subsampling
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.wrapper import Wrapper
from tests.oracle import assert_same_mesh, noise

LABELS = (noise((21, 25, 31)) * 3).astype(np.uint8)
WRAPPED = Options.of({"label": 1, "blur": 1.0, "closed": True})


def test_a_wrapper_passes_on_every_question_that_some_source_answers_for_itself():
    def kinds(kind):
        return [one for child in kind.__subclasses__() for one in (child, *kinds(child))]

    answered = {name for kind in kinds(Source) for name in vars(kind) if hasattr(Source, name)}
    answered = {name for name in answered if not name.startswith("_")}
    assert {"fill", "load", "why_empty"} <= answered <= set(vars(Wrapper))


def test_a_wrapped_source_can_be_sent_to_another_process():
    sent = pickle.loads(pickle.dumps(open_source(LABELS, WRAPPED)))
    expected = mc.extract(LABELS == 1, blur=1, closed=True)
    assert_same_mesh(extract_mesh(Plan.of(sent, WRAPPED)), expected)


def test_a_subsample_keeps_its_label_its_caps_and_its_blurs_width_in_the_world(device, monkeypatch):
    monkeypatch.setattr(subsampling, "MAX_DRAWN_BYTES", 8 * 11 * 13 * 16)
    source = subsampling.drawable(open_source(LABELS, WRAPPED), device.capabilities)
    expected = mc.extract(mc.Volume(LABELS[::2, ::2, ::2] == 1, 2), blur=0.5, closed=True)
    assert len(expected.faces) > 1000
    assert_same_mesh(extract_mesh(Plan.of(source, WRAPPED)), expected)


def test_a_subsample_keeps_the_default_level_of_the_whole(device, monkeypatch):
    monkeypatch.setattr(subsampling, "MAX_DRAWN_BYTES", 27)
    data = np.zeros((5, 5, 5), np.uint8)
    data[1, 1, 1] = 10  # which the subsample misses
    source = subsampling.drawable(open_source(data, Options()), device.capabilities)
    assert (source.grid.shape, source.default_level()) == ((3, 3, 3), pytest.approx(5))
