"""Any library's array is a source, and goes wherever NumPy's does."""

import ml_dtypes
import numpy as np
import pytest

import mcubes_gpu as mc
from tests.oracle import assert_same_mesh, assert_same_points, crossings, noise
from tests.tensors.devices import Exporter, OldExporter, OnACard, other_device

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.one_driver

DATA = np.floor(16 * noise((6, 7, 8))) / 16  # every type of float holds these exactly
FORMS = {
    "gradients": lambda t: t.requires_grad_() * 1,
    "parameter": torch.nn.Parameter,
    "half": lambda t: t.half().requires_grad_(),
    "bfloat16": lambda t: t.bfloat16().requires_grad_(),
    "float8": lambda t: t.to(torch.float8_e4m3fn),
    "double": torch.Tensor.double,
    "permuted": lambda t: t.permute(2, 0, 1).contiguous().permute(1, 2, 0),
    "strided": lambda t: t.repeat_interleave(2, dim=1)[:, ::2].bfloat16(),
    "negated view": lambda t: torch.complex(t, -t).conj().imag,
    "sparse": torch.Tensor.to_sparse,
    "another device": lambda t: t.to(other_device()).requires_grad_(),
    "DLPack": Exporter,
    "old DLPack": OldExporter,
    "DLPack bfloat16": lambda t: Exporter(t.bfloat16().mT.contiguous().mT),
    "old DLPack bfloat16": lambda t: OldExporter(t.bfloat16()),
    "on a card": lambda t: OnACard(t.numpy()),
    "NumPy bfloat16": lambda t: t.numpy().astype(ml_dtypes.bfloat16),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_array_gives_the_mesh_of_its_numbers(form):
    given = form(torch.tensor(DATA))
    for source, brick in ((given, None), (mc.Volume(given), 5)):
        assert_same_points(mc.extract(source, 0.47, brick=brick).vertices, crossings(DATA, 0.47))
    as_parameter = mc.extract("0.47 - v", params={"v": given})
    assert_same_points(as_parameter.vertices, crossings(DATA, 0.47))


def test_masks_labels_and_a_level_may_be_tensors():
    labels = torch.tensor((4 * DATA).astype(int))
    assert_same_mesh(mc.extract(labels > 1), mc.extract(labels.numpy() > 1))
    assert list(mc.extract_labels(labels)) == [1, 2, 3]
    level = torch.tensor(0.25, requires_grad=True)
    assert_same_mesh(mc.extract(DATA, level), mc.extract(DATA, 0.25))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_an_isosurface_reads_a_tensor_again_after_a_training_step(dtype):
    field = torch.tensor(DATA, dtype=dtype, requires_grad=True)
    with mc.Isosurface(field, 0.47) as surface:
        with torch.no_grad():
            field.mul_(2)
        surface.update()
        assert_same_points(surface.mesh().vertices, crossings(2 * DATA, 0.47))
        surface.update(field / 2)
        assert_same_points(surface.mesh().vertices, crossings(DATA, 0.47))


def test_meshes_values_colours_bounds_and_particles_may_be_tensors_with_gradients():
    plain = mc.extract(DATA, 0.47)
    points = torch.tensor(plain.vertices, requires_grad=True)
    mesh = mc.Mesh(points, torch.tensor(plain.faces, dtype=torch.int64))
    assert (mesh.vertices.dtype, mesh.faces.dtype, mesh.area) == ("f4", "i4", plain.area)
    np.testing.assert_array_equal(mesh.colored_by(points[:, 2]).values, plain.vertices[:, 2])
    np.testing.assert_array_equal(mesh.with_colors(points / 8).colors, plain.vertices / 8)
    assert len(mc.Particles(points.bfloat16(), 1)) == len(mc.Particles([points], 1)) == len(points)
    bounds = torch.tensor([[0.0] * 3, [2.0] * 3], requires_grad=True)
    assert mc.extract("x - 0.3", bounds=bounds, resolution=4).area == pytest.approx(4)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (lambda: torch.empty(4, 4, 4, device="meta"), "Cannot read this Tensor.*no data"),
        (lambda: torch.zeros(4, 4, 4, dtype=torch.complex64), "real numbers"),
        (lambda: torch.zeros(1, 1, 4, 4, 4), r"must be 3D.*\(1, 1, 4, 4, 4\)"),
    ],
)
def test_a_tensor_that_is_no_volume_is_refused_with_the_reason(given, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(given())
