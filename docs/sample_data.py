"""Write the made-up volumes of docs/figures.md into the current folder. None is a measurement."""

from pathlib import Path

import nibabel
import numpy as np
from scipy import ndimage

Point = tuple[float, float, float] | np.ndarray

BOHR = 0.529177  # in angstroms
# Each organ is a chain of ellipsoids, each with its centre and its radii in millimetres.
ORGANS = {
    "Right lung 232 170 170": [(62, -5, 105, 48, 58, 92), (70, -12, 62, 52, 62, 46)],
    "Left lung 214 142 156": [(-64, -8, 105, 44, 56, 92), (-78, -18, 58, 42, 54, 46)],
    "Heart 196 52 60": [(-8, 34, 78, 42, 38, 42), (-30, 46, 54, 34, 28, 28)],
    "Liver 150 84 62": [(56, 6, -18, 66, 62, 52), (-6, 34, -6, 58, 30, 24)],
    "Stomach 232 190 110": [(-66, 22, -22, 32, 32, 38), (-38, 42, -62, 42, 22, 20)],
    "Spleen 140 98 168": [(-100, -28, -26, 20, 34, 42)],
    "Right kidney 94 168 132": [(62, -30, -104, 25, 22, 46)],
    "Left kidney 128 196 110": [(-62, -32, -96, 25, 22, 46)],
    "Aorta 236 96 64": [(-12, -22 + z / 30, z, 11, 11, 22) for z in range(-160, 130, 10)],
    "Spine 226 220 196": [(0, -56, z, 20, 17, 12) for z in range(-165, 190, 27)],
}


def lattice(low: Point, high: Point, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a grid's points, with their coordinates last, and its affine."""
    axes = [np.arange(start, end, step) for start, end in zip(low, high, strict=True)]
    affine = np.diag([step, step, step, 1.0])
    affine[:3, 3] = low
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1), affine


def save_nifti(name: str, data: np.ndarray, affine: np.ndarray) -> None:
    image = nibabel.Nifti1Image(data, affine)
    image.header.set_xyzt_units("mm")
    image.to_filename(name)


def organs() -> None:
    points, affine = lattice((-135, -90, -190), (135, 90, 210), 2.5)
    labels, rows = np.zeros(points.shape[:3], np.uint8), []
    for label, (line, parts) in enumerate(ORGANS.items(), 1):
        radii = [np.linalg.norm((points - part[:3]) / part[3:], axis=-1) for part in parts]
        labels[ndimage.gaussian_filter(np.min(radii, axis=0), 1.5) < 1] = label
        name, *color = line.rsplit(maxsplit=3)
        rows.append(",".join([str(label), name, *color]))
    save_nifti("organs.nii.gz", labels, affine)
    Path("organs.csv").write_text("\n".join(["label,name,red,green,blue", *rows]) + "\n")


def orbital() -> None:
    """Write the highest occupied pi orbital of quinoline, by Hückel's method."""
    turns = np.radians(np.arange(30, 390, 60))
    hexagon = 1.4 * np.column_stack([np.cos(turns), np.sin(turns), np.zeros(6)])
    shift = hexagon[0] * (1, 0, 0)
    ring = np.vstack([hexagon - shift, (hexagon + shift)[[0, 1, 4, 5]]])
    numbers = np.where(np.arange(10) == 8, 7, 6)
    is_bonded = abs(np.linalg.norm(ring[:, None] - ring, axis=-1) - 1.4) < 0.1
    weights = np.linalg.eigh(is_bonded + np.diag(0.5 * (numbers == 7)))[1][:, 5]
    outward = ring - np.sign(ring[:, :1]) * shift
    hydrogens = (ring + outward * 1.08 / 1.4)[(is_bonded.sum(axis=1) == 2) & (numbers == 6)]

    low, step = np.array([-10, -8, -5]), 0.2
    points, _ = lattice(low, -low, step)
    values = sum(
        weight * 1.9 * points[..., 2] * np.exp(-1.625 * np.linalg.norm(points - at / BOHR, axis=-1))
        for weight, at in zip(weights, ring, strict=True)
    )
    atoms = [*zip(numbers, ring, strict=True), *((1, at) for at in hydrogens)]
    rows = [(len(atoms), *low), *np.column_stack([values.shape, step * np.eye(3)])]
    rows += [(number, 0, *at / BOHR) for number, at in atoms]
    header = "\n".join(
        ["Quinoline", "Hueckel HOMO", *(" ".join(f"{n:g}" for n in r) for r in rows)]
    )
    np.savetxt(
        "quinoline.cube", values.reshape(-1, values.shape[2]), "%.5e", header=header, comments=""
    )


def brain() -> None:
    """Write two folded lobes, and a map of scores that has a few strong patches."""
    points, affine = lattice((-80, -100, -60), (80, 100, 75), 1.25)
    noise = np.random.default_rng(3).normal(size=(2, *points.shape[:3]))
    waves = ndimage.gaussian_filter(noise[0], 4) - ndimage.gaussian_filter(noise[0], 5)
    folded = np.concatenate([abs(points[..., :1]), points[..., 1:]], axis=-1)
    radii = np.min(
        [
            np.linalg.norm((folded - centre) / sides, axis=-1)
            for centre, sides in [((29, 0, 14), (34, 84, 50)), ((44, -4, -22), (24, 50, 24))]
        ],
        axis=0,
    )
    grooves = np.exp(-((waves / waves.std() / 0.45) ** 2))
    depth = ndimage.gaussian_filter(100 * (1 - radii) - 13 * grooves, 1.2)
    save_nifti("brain.nii.gz", (depth + 100).clip(0).astype(np.float32), affine)

    scores = ndimage.gaussian_filter(noise[1], 5)
    scores *= 0.5 / scores.std()
    for *centre, peak in [(-58, 22, 22, 8), (-46, -44, 40, -7), (-64, -16, -22, 6.5)]:
        scores += peak * np.exp(-((np.linalg.norm(points - centre, axis=-1) / 21) ** 2))
    save_nifti("scores.nii.gz", scores.astype(np.float32), affine)


def flow() -> None:
    """Write the vorticity and the speed around a knotted vortex, by the Biot-Savart law."""
    turns = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    around = (2 + np.cos(3 * turns)) * np.exp(2j * turns)
    knot = np.column_stack([around.real, around.imag, 1.1 * np.sin(3 * turns)])
    points, _ = lattice((-4, -4, -2), (4, 4, 2), 0.08)
    velocity = np.zeros(points.shape)
    for place, step in zip(knot, np.roll(knot, -1, axis=0) - knot, strict=True):
        away = points - place
        velocity += np.cross(step, away) / (np.vecdot(away, away)[..., None] + 0.4**2) ** 1.5
    slopes = np.array([np.gradient(part, 0.08) for part in np.moveaxis(velocity, -1, 0)])
    vorticity = np.linalg.norm(slopes[[2, 0, 1], [1, 2, 0]] - slopes[[1, 2, 0], [2, 0, 1]], axis=0)
    np.savez("flow.npz", vorticity=vorticity, speed=np.linalg.norm(velocity, axis=-1))


if __name__ == "__main__":
    for write in (organs, orbital, brain, flow):
        write()
