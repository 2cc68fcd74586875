import numpy as np
import pytest

import mcubes_gpu as mc

DATA = np.pad([[[1, 0, 2, 0, 7]]], 1)
TABLES = {
    "slicer": "# Color table file\n# 3 values\n0 background 0 0 0 0\n1 liver 255 0 0 255\n"
    "2 rib 1 0 51 255 255 # typed by hand\n",
    "freesurfer": "#No. Label Name:  R G B A\n\n1\tliver   255 0 0 0\n2   rib 1 0  51 255 0\n",
    "tissue types": "#ctTissueType 0 unknown 0 0 0 0\n1 liver 255 0 0 0 3\n2 rib 1 0 51 255 0 2",
    "snap": '# IDX -R- -G- -B- -A-- VIS MSH LABEL\n  0 0 0 0 0 0 0 "Clear Label"\n'
    '  1 255 0 0 1 1 1 "liver"\n  2 0 51 255 0.5 1 0 "rib 1"\n',
    "csv": '"LabelValue","Name","Color_R","Color_G","Color_B","Color_A"\n1,liver,255,0,0,255\n'
    '2,"rib 1",0,51,255,255\n,,,,,\n',
    "fastsurfer": "ID\tLabelName\tR\tG\tB\tA\n1\tliver\t255\t0\t0\t0\n2\trib 1\t0\t51\t255\t0\n",
    "lined up": "# a table\nNo.  Label Name:  R G B A\n1  liver  255 0 0 0\n2  rib 1  0 51 255 0\n",
    "bids": "index\tname\tabbreviation\tcolor\n1\tliver\tL\t#ff0000\n2\trib 1\tR\t#0033FF\n"
    "7\t\t\tn/a\n",
    "words": "id,label,red,green,blue\n1,liver,255,0,0\n# none\n2,rib 1,0,51,255\n",
    "counted": "index,label,name,color\n0,1,liver,red\n1,2,rib 1,#03f\n",
    "spreadsheet": "sep=;\nName;Label Value;Color R;Color G;Color B\nliver;1;255;0;0\n"
    "rib 1;2;0;51;255\n",
}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n")])
@pytest.mark.parametrize("kind", TABLES)
def test_each_kind_gives_names_and_colours(kind, saved, tmp_path):
    (path := tmp_path / "table.txt").write_bytes(saved(TABLES[kind]).encode())
    meshes = mc.extract_labels(DATA, names=path)
    assert [mesh.name for mesh in meshes.values()] == ["liver", "rib 1", "label 7"]
    assert (meshes[1].color, meshes[2].color) == ((1, 0, 0), (0, 0.2, 1))
    assert meshes[7].color == mc.extract_labels(DATA)[7].color


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "names no label"),
        (b"1 liver 255 0 0 0\n2 kidney red\n", "line 2 is '2 kidney red'"),
        (b"1 liver 255 0 0 0\n2 kidney 5 0 0\n", "line 1 ends in 4 numbers, but another in 3"),
        (b"one liver 255 0 0 0\n", "line 1 starts with 'one'"),
        (b"1 liver 256 0 0 0\n", "from 0 to 255"),
        (b"1 liver 0.5 0.1 0 1\n", "from 0 to 255"),
        (b'1 1 1 1 1 1 1 "a"\n2 1 1 "b"\n', "line 2 is not as ITK-SNAP"),
        (b"LabelValue,Name\n#REF!,a\n2,b", "line 2 starts with '#REF!'"),
        (b"LabelValue,Colour\n1,2\n", "no Name column"),
        ("1 côte 1 2 3 4".encode("latin-1"), "not UTF-8"),
        ("1 liver 1 2 3 4".encode("utf-16-le"), "UTF-8"),
        (b"id,name,r,g,b\n1,a,1.0,0.0,0.0\n", "run from 0 to 1"),
        (b"id,name,color\n1,a,reddish\n", "is no colour"),
        (b"id name B G R\n1 a 0 0 255\n2 b c 0 0 255\n", "line 1"),
        (b"1 " * 10**7, "is the limit"),
    ],
    ids=range(15),
)
def test_one_that_cannot_be_read_says_why(content, message, tmp_path):
    (path := tmp_path / "table.txt").write_bytes(content)
    with pytest.raises(ValueError, match=f"colour table .*table.txt: .*{message}"):
        mc.extract_labels(DATA, names=path)


def test_columns_that_are_lined_up_by_spaces_go_by_their_header(tmp_path):
    (path := tmp_path / "table.txt").write_text("Index Blue Green Red Name\n1  0 0 255  liver\n")
    mesh = mc.extract_labels(DATA, names=path)[1]
    assert (mesh.name, mesh.color) == ("liver", (1, 0, 0))


def test_a_name_is_never_taken_for_a_header(tmp_path):
    (path := tmp_path / "table.txt").write_text("1 finger, index 255 0 0 0\n")
    assert mc.extract_labels(DATA, names=path)[1].name == "finger, index"


def test_a_label_that_is_named_twice_is_told_of(tmp_path):
    (path := tmp_path / "table.txt").write_text("1 a 0 0 0 0\n1 b 0 0 0 0\n")
    with pytest.warns(UserWarning, match="twice"):
        assert mc.extract_labels(DATA, names=str(path))[1].name == "b"


def test_names_and_labels_from_python():
    meshes = mc.extract_labels(DATA, labels=np.array([7.0, 1]), names={np.uint8(7): "heart"})
    assert {label: mesh.name for label, mesh in meshes.items()} == {1: "label 1", 7: "heart"}
    with pytest.warns(UserWarning, match="names none of the labels"):
        mc.extract_labels(DATA, names={99: "a"})
    for arguments, message in [
        ({"labels": [1, 3]}, "no label 3 in volume. It has: 1, 2, 7"),
        ({"labels": "1,2"}, "whole numbers"),
        ({"names": {"1": "a"}}, "whole numbers"),
        ({"names": ["a"]}, "must map labels to text"),
        ({"names": "absent.txt"}, "No such file"),
    ]:
        with pytest.raises(ValueError, match=message):
            mc.extract_labels(DATA, **arguments)
