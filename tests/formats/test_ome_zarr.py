"""OME-Zarr 0.6, and stores with several images."""

import numpy as np
import pytest
import zarr

import mcubes_gpu as mc

AXES = [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
STEPS = [{"type": "scale", "scale": [3, 2, 1]}, {"type": "translation", "translation": [6, 5, 4]}]
AFFINE = np.array([[1, 0, 0, 4], [0, 2, 0, 5], [0, 0, 3, 6], [0, 0, 0, 1.0]])


def save(data, *onward, world=AXES):
    own = {"type": "sequence", "input": {"path": "0"}, "output": {"name": "own"}}
    described = {
        "coordinateSystems": [{"name": "world", "axes": world}, {"name": "own", "axes": AXES}],
        "datasets": [
            {"path": "0", "coordinateTransformations": [own | {"transformations": STEPS}]}
        ],
        "coordinateTransformations": [{"input": "own", "output": "world", **one} for one in onward],
    }
    group = zarr.create_group("a.zarr", attributes={"ome": {"multiscales": [described]}})
    group.create_array("0", data=data.T)


def test_version_6_has_coordinate_systems_and_sequences(check, data):
    save(data)
    assert check("a.zarr", data, AFFINE).unit == "um"


@pytest.mark.parametrize(
    ("change", "matrix"),
    [
        (
            {"type": "affine", "affine": [[1, 0, 0, 7], [0, 0, 1, 0], [0, -1, 0, 0]]},
            [[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 7]],
        ),
        (
            {"type": "rotation", "rotation": [[1, 0, 0], [0, 0, 1], [0, -1, 0]]},
            [[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]],
        ),
        ({"type": "mapAxis", "mapAxis": [1, 2, 0]}, [[0, 0, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0]]),
    ],
)
def test_a_transformation_of_every_scale_follows(check, data, change, matrix):
    save(data, change)
    check("a.zarr", data, np.vstack([matrix, (0, 0, 0, 1)]) @ AFFINE)


def test_one_that_bends_space_is_left_out_with_a_warning(check, data):
    save(data, {"type": "displacements", "path": "field"})
    with pytest.warns(UserWarning, match="in its own system"):
        check("a.zarr", data, AFFINE)


def test_images_channels_and_labels_can_each_be_chosen(check, refused, info, data):
    root = zarr.create_group("a.zarr")
    for at, name in enumerate(["0", "1", "1/labels/cells"]):
        scale = [{"type": "scale", "scale": [1, at + 1, 1, 1]}]
        datasets = [{"path": "0", "coordinateTransformations": scale}]
        described = {"axes": [{"name": "c", "type": "channel"}, *AXES], "datasets": datasets}
        omero = {"channels": [{"label": "DAPI"}, {"label": "GFP"}]}
        group = root.create_group(name, attributes={"multiscales": [described], "omero": omero})
        group.create_array("0", data=np.stack([-data.T, data.T + at]))
    refused("a.zarr", "--series: 0 .*; 1 .*; 1/labels/cells")
    check("a.zarr", data + 1, np.diag([1, 1, 2, 1]), series=1, channel="GFP")
    check("a.zarr/1", data + 1, np.diag([1, 1, 2, 1]), series=1)
    check("a.zarr/1", data + 2, np.diag([1, 1, 3, 1]), series="labels/cells", channel=1)
    check("a.zarr/1", data + 2, np.diag([1, 1, 3, 1]), series="cells", channel=1)
    assert {"series 1/labels/cells", "channel 1"} <= info("a.zarr").keys()
    assert mc.Volume.load("a.zarr/0", channel=0).unit == "um"


def test_a_time_series_refuses_a_series_that_it_lacks(check, refused, data):
    described = {"axes": [{"name": "t", "type": "time"}, *AXES], "datasets": [{"path": "0"}]}
    group = zarr.create_group("a.zarr", attributes={"multiscales": [described]})
    group.create_array("0", data=np.stack([data.T, -data.T]))
    check("a.zarr", data, series=0)
    refused("a.zarr", "leave out --series", series=3)


@pytest.mark.parametrize(
    ("ends", "world"),
    [
        ({"output": {"name": "own", "path": "labels/cells"}}, AXES),
        ({"input": {"name": "own", "path": "labels/cells"}}, AXES),
        ({"output": "labels/cells"}, AXES),
        ({}, [{"name": f"dim_{at}", "type": "array"} for at in range(3)]),
        ({}, [{"name": name, "type": "space"} for name in "zyx"]),
    ],
)
def test_a_way_to_another_image_or_to_indices_leaves_it_in_its_own_system(check, data, ends, world):
    save(data, {"type": "scale", "scale": [1 / 3, 0.5, 1], **ends}, world=world)
    assert check("a.zarr", data, AFFINE).unit == "um"


def test_a_label_image_has_its_colours_and_names_and_its_path_may_be_a_number(data):
    colors = [
        {"label-value": at, "rgba": [255 * (at == 1), 0, 255 * (at == 2), 9]} for at in range(3)
    ]
    attributes = {
        "multiscales": [{"axes": AXES, "datasets": [{"path": 0}]}],
        "image-label": {"colors": colors, "properties": [{"label-value": 2, "name": "nucleus"}]},
    }
    zarr.create_group("a.zarr", attributes=attributes).create_array("0", data=data % 3)
    for path in ("a.zarr", "a.zarr/0"):
        found = [(mesh.name, mesh.color) for mesh in mc.extract_labels(path).values()]
        assert found == [("label 1", (1, 0, 0)), ("nucleus", (0, 0, 1))]
