"""Meshes of known shapes, made by trimesh, and their exact signed distances."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

import mcubes_gpu as mc

TURN = Rotation.from_rotvec([0.3, -0.5, 0.7]).as_matrix()


def of_trimesh(made, centre=(0, 0, 0), **fields):
    return mc.Mesh(np.add(made.vertices, centre), np.array(made.faces), **fields)


def box(sides=(2, 2, 2), centre=(0, 0, 0), **fields):
    return of_trimesh(trimesh.creation.box(sides), centre, **fields)


def ball(radius=1, centre=(0, 0, 0), subdivisions=3, **fields):
    return of_trimesh(trimesh.creation.icosphere(subdivisions, radius), centre, **fields)


def joined(*meshes):
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    faces = [mesh.faces + first for mesh, first in zip(meshes, firsts, strict=False)]
    return mc.Mesh(np.vstack([mesh.vertices for mesh in meshes]), np.vstack(faces))


def inside_out(mesh):
    return mc.Mesh(mesh.vertices, mesh.faces[:, ::-1])


def turned(mesh):
    return mc.Mesh(mesh.vertices @ TURN.T, mesh.faces)


def from_box(points, sides=(2, 2, 2), centre=(0, 0, 0)):
    beyond = abs(points - np.array(centre)) - np.divide(sides, 2)
    return np.linalg.norm(beyond.clip(0), axis=-1) + beyond.max(axis=-1).clip(max=0)


def measured(mesh, points):
    """The package's signed distances at any points, through its public interface."""
    return mc.Mesh(points, []).colored_by(mesh).values
