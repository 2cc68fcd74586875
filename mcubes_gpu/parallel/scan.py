"""Row scans, which run a stateful GLSL step along all rows of an array in parallel."""

import itertools
import math
import re
import struct
from collections.abc import Mapping
from functools import partial
from typing import Any

import moderngl
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.core import Array, InputError, finite, suggestion, whole
from mcubes_gpu.gl import RUNS, Code, Device, Inputs, Outputs, Pass, Runs, shared_device
from mcubes_gpu.parallel.checks import real_array
from mcubes_gpu.storage.store import MAX_TEXTURE_SIDE

_TILE = 1 << 21  # samples in a tile
# A pass scans this many samples of a row: fewer if the step loops too long for llvmpipe.
_RUN_LENGTHS = (MAX_TEXTURE_SIDE, 64, 4)
_ADVANCE = re.compile(r"\bfloat\s+advance\s*\(")
_BEGIN = re.compile(r"\bvec4\s+begin\s*\(")
_UNIFORM = re.compile(r"\buniform\b([^;]*;)")


def scan_texture(
    device: Device,
    step: Code,
    source: moderngl.Texture3D,
    target: moderngl.Texture3D,
    axis: int,
    inputs: Inputs,
    carried: Outputs = {},
    *,
    phase: int = 0,
    backwards: bool,
    adding: bool = False,
) -> None:
    """Run shaders/parallel/scan.pass.glsl once, along the texture's `axis`.

    The scan restarts every `mc_period` texels, and the first period starts `phase` texels early. If
    one invocation cannot store a whole period, several share it, and each repeats the steps that
    lead up to its own run.
    """
    defines = {
        "MC_ROWS": 1 if axis == 0 else 4,
        "MC_BACKWARDS": int(backwards),
        "MC_ADDING": int(adding),
        "MC_HAS_BEGIN": int(bool(_BEGIN.search(step.text))),
        "MC_CARRYING": int(bool(carried)),
    }
    period, extent = inputs["mc_period"], list(inputs["mc_size"])
    length = next(n for n in range(min(period, device.longest_run), 0, -1) if period % n == 0)
    runs = Runs(target, axis, length, phase % length)
    calls = min(period + inputs["mc_lead"], extent[axis])
    extent[axis] = -(-(extent[axis] + runs.phase) // length)
    inputs = {**inputs, "mc_from": source, "mc_to": target, "mc_skipped": phase - runs.phase}
    code, (x, y, z) = Pass("parallel/scan.pass.glsl", defines, step, calls), extent
    device.run(code, (x, y, z), inputs, {**carried, RUNS: runs})


def scan_rows(
    array: ArrayLike,
    step: str,
    axis: int = -1,
    *,
    reverse: bool = False,
    params: Mapping[str, Any] | None = None,
) -> NDArray[np.float32]:
    """Run `step` along every row of `axis`, and return its result for each element in float32.

    `step` is GLSL that defines `float advance(float value, inout vec4 state)`. A row's state starts
    at zero, or at `vec4 begin(float first)` if `step` defines that. `params` set its uniforms.
    """
    data = real_array("array", array)
    if not data.ndim:
        raise InputError("array must have at least one axis.")
    axis = whole("axis", axis, data.ndim - 1, -data.ndim) % data.ndim
    code = Code.of(step, "step")
    if not _ADVANCE.search(code.text):
        raise InputError("step must define float advance(float value, inout vec4 state).")
    uniforms = _uniforms(code, {} if params is None else params)
    # A program keeps what its uniforms were last set to, so each set of names gets its own.
    code = Code((*code.lines, code.lines[-1]._replace(text=f"// {sorted(uniforms)}")))

    # Reshape to (z, y, x), with the rows along x if the axis is the last, and along y if not.
    before, after = math.prod(data.shape[:axis]), math.prod(data.shape[axis + 1 :])
    shape = (1, before, data.shape[axis]) if after == 1 else (before, data.shape[axis], after)
    result = np.empty(data.shape, np.float32)
    rows, out = data.reshape(shape), result.reshape(shape)
    if not result.size:
        return result
    device, along = shared_device(), 2 if after == 1 else 1
    for run in _RUN_LENGTHS:
        if device.call(partial(_scan, device, rows, out, along, code, uniforms, reverse, run)):
            return result
    raise InputError("The step's loops take more rounds than this renderer allows: about 4,000.")


def _uniforms(code: Code, params: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(params, Mapping):
        raise InputError(f"params must map names to numbers, not {params!r}.")
    declared = re.findall(r"(\w+)\s*[=,;\[]", " ".join(_UNIFORM.findall(code.text)))
    for name, value in params.items():
        if name not in declared:
            raise InputError(f"step has no uniform {name!r}.{suggestion(str(name), declared)}")
        for number in np.ravel(np.array(value, object)):
            finite(f"The parameter {name}", number)
    return {name: np.asarray(value).tolist() for name, value in params.items()}


def _scan(
    device: Device,
    rows: Array,
    out: NDArray[np.float32],
    axis: int,
    code: Code,
    uniforms: Inputs,
    reverse: bool,
    run: int,
) -> bool:
    """Scan tile by tile, carrying each row's state. Return whether every loop ran to its end."""
    limits = [MAX_TEXTURE_SIDE] * 3
    per_texel = 4 if axis == 2 else 1
    period = min(run // per_texel, device.longest_run)  # so that one invocation takes a tile's row
    limits[axis] = period * per_texel
    height, width = (min(pair) for pair in zip(rows.shape[1:], limits[1:], strict=True))
    width += -width % 4
    depth = min(len(rows), MAX_TEXTURE_SIDE, max(1, _TILE // (max(height, 8) * max(width, 64))))
    staging = np.zeros((depth, height, width), np.float32)
    cuts = [
        [slice(start, start + side) for start in range(0, count, side)]
        for count, side in zip(rows.shape, staging.shape, strict=True)
    ]
    along = cuts.pop(axis)[:: -1 if reverse else 1]
    with device.arena() as arena:
        source, target = (arena.volume((width // 4, height, depth)) for _ in range(2))
        max_rows = depth * (height if axis == 2 else width)
        states = [arena.array(max_rows, components=4) for _ in range(2)]
        cut_short = arena.array(max_rows)
        for across, (number, part) in itertools.product(itertools.product(*cuts), enumerate(along)):
            place = (*across[:axis], part, *across[axis:])
            z, y, x = (tile := rows[place]).shape
            with np.errstate(over="ignore"):
                staging[:z, :y, :x] = tile
            source.write(staging)
            device.submitter.uploaded()
            states.reverse()
            extent = {"mc_size": (-(-x // 4), y, z), "mc_length": x, "mc_period": period}
            start = {"mc_resuming": number > 0, "mc_carried": states[0], "mc_lead": 0}
            inputs = {**uniforms, **extent, **start}
            carried = {"mc_last_states": states[1], "mc_cut_short": cut_short}
            try:
                scan_texture(
                    device, code, source, target, 2 - axis, inputs, carried, backwards=reverse
                )
            except (struct.error, TypeError, moderngl.Error) as error:
                raise InputError(f"params do not suit the uniforms' types: {error}.") from error
            if device.read_array(cut_short, z * (y if axis == 2 else -(-x // 4))).any():
                return False
            device.read(target, staging)
            out[place] = staging[:z, :y, :x]
    return True
