"""Flags that were typed, but can have no effect."""

import collections
from collections.abc import Iterator, Sequence

from mcubes_gpu.core import warn
from mcubes_gpu.flags.table import FLAGS, ROWS
from mcubes_gpu.meshing.options import Arguments

_FOR_SEVERAL = {
    "--label": "For several labels, export with --all-labels.",
    "--level": "For several levels, give --surface once for each.",
}


def warn_of_ignored_flags(words: Sequence[str], flags: Arguments) -> None:
    """`flags` are what the parser made of `words`."""
    rows = [row for row in ROWS if flags["command"] in row.commands]
    named = {name: row for row in rows for name in (*row.names, f"--no-{row.names[-1][2:]}")}
    starts = [word.partition("=")[0] if word.startswith("--") else word[:2] for word in words]
    typed = collections.Counter(named[start] for start in starts if start in named)
    for row, count in typed.items():
        if count > 1 and row.settings.get("action") not in ("append", "store_true"):
            name, advice = row.names[-1], _FOR_SEVERAL.get(row.names[-1], "Give it once.")
            warn(f"{name} is given {count} times, and all but the last are ignored. {advice}")
    for name, count in collections.Counter(name for name, _ in flags.get("params", ())).items():
        if count > 1:
            warn(f"--param {name} is given {count} times, and all but the last are ignored.")
    for names, reason in _without_effect(flags):
        if ignored := [row.names[-1] for row in typed if row.names[-1] in names]:
            warn(f"{', '.join(ignored)} {'are' if ignored[1:] else 'is'} ignored: {reason}.")


def _without_effect(flags: Arguments) -> Iterator[tuple[Sequence[str], str]]:
    command = flags["command"]
    if command == "render" and flags["output"].suffix.lower() == ".png":
        yield ["--animate", "--fps", "--duration"], "for a movie, write a .gif or an .mp4"
    elif command == "render" and flags["animate"] == "turntable":
        advice = "use --animate time or both, or for its length --frames and --fps"
        yield ["--duration"], f"a turntable does not run through the source's time; {advice}"
    if flags.get("spheres"):
        yield ["--mode"], "it draws a surface, so leave out --spheres"
    if flags.get("all_labels"):
        yield ["--time"], "to choose a volume of a 4D file, use --timepoint"
    if command == "render" and not (flags["scale_bar"] or flags["color_by"]):
        yield ["--unit"], "it is for mesh files and --scale-bar, and changes no other picture"
    if flags.get("color_by") is None:
        yield ["--colormap", "--limits"], "there is no --color-by"
    moves = flags.get("smooth") or flags.get("triangles") or flags.get("tolerance") is not None
    if command != "view" and not moves:
        yield ["--shared-walls"], "without --smooth, the walls are shared already"
    if flags.get("scheduler") and not (moves or flags["sharp"]):
        yield ["--gpu"], "each worker chooses its own, by MCUBES_GPU"
    if command == "info" and flags["source"] is not None:
        yield ["--gpu"], "to describe a GPU, leave out the source"
    elif command == "info":
        yield [row.names[-1] for row in FLAGS["volume files"]], "give the file to describe"
