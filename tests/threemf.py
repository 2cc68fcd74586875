"""Reading our 3MF files by their XML, and through PrusaSlicer."""

import re
import subprocess
import zipfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import trimesh


def model_of(path):
    return ElementTree.fromstring(zipfile.ZipFile(path).read("3D/3dmodel.model"))


def parts_of(path):
    """Return a file's meshes by name. In a 3MF, several are the triangle sets of one object."""
    if Path(path).suffix != ".3mf" or not (sets := model_of(path).findall(".//{*}triangleset")):
        return trimesh.load(path, split_objects=True, group_material=False).geometry
    whole = trimesh.load_mesh(path, process=False)
    faces = [[int(ref.get("index")) for ref in one] for one in sets]
    return dict(zip((one.get("name") for one in sets), whole.submesh(faces), strict=True))


def colors_of(path):
    """Return each part's colour, by way of its first triangle's properties."""
    model = model_of(path)
    group = [one.get("color") for one in model.findall(".//{*}colorgroup/{*}color")]
    triangles = model.findall(".//{*}triangle")
    firsts = [int(one[0].get("index")) for one in model.findall(".//{*}triangleset")] or [0]
    usual = model.find(".//{*}object").get("pindex")
    return [group[int(triangles[first].get("p1", usual))] for first in firsts]


class Sliced(NamedTuple):
    height: float
    tools: list  # the extruders, in the order of their use


def run_slicer(slicer, *words):
    done = subprocess.run([slicer, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def sliced(slicer, path, *words):
    run_slicer(slicer, "--export-gcode", path, "-o", gcode := f"{path}.gcode", *words)
    text = Path(gcode).read_text()
    heights = map(float, re.findall(r"^;Z:(.*)", text, re.MULTILINE))
    return Sliced(max(heights), re.findall(r"^T(\d+)", text, re.MULTILINE))


def size_in_slicer(slicer, path):
    """Return the sides of the one object, in millimetres."""
    sides = re.findall(r"^size_[xyz] = (.*)", run_slicer(slicer, "--info", path), re.MULTILINE)
    return list(map(float, sides))


def parts_in_slicer(slicer, path):
    """Return the names of each object's parts, as the slicer saves them again."""
    run_slicer(slicer, "--export-3mf", path, "-o", again := f"{path}.again.3mf")
    config = ElementTree.fromstring(zipfile.ZipFile(again).read("Metadata/Slic3r_PE_model.config"))
    return [[one.get("value") for one in own.findall("volume/*[@key='name']")] for own in config]
