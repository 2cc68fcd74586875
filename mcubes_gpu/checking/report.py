"""Running the check, and printing it in a form to paste into a bug report."""

import platform
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib import metadata

from mcubes_gpu import __version__
from mcubes_gpu.checking.cases import TRIALS, Case, cases, topology_fault
from mcubes_gpu.core import Error, cause_of
from mcubes_gpu.gl import Device
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.meshing.parts import level_parts
from mcubes_gpu.meshing.request import Request

_COLUMN = 16
_MAX_DETAILS = 8


def software_versions() -> dict[str, str]:
    versions = f"Python {platform.python_version()}, moderngl {metadata.version('moderngl')}"
    return {"mcubes-gpu": f"{__version__}, {versions}", "system": platform.platform()}


def check_device(device: Device) -> None:
    """Print each row once it is known, so that a crash shows where. Raise if any is wrong."""
    details, count = [], 0
    _print_row("", *TRIALS)
    for name, faults in _rows(device):
        _print_row(name, *("WRONG" if fault else "ok" for fault in faults.values()))
        details += [f"{name}, {trial}: {fault}" for trial, fault in faults.items() if fault]
        count += len(faults)
    if details:
        print("", *details[:_MAX_DETAILS], sep="\n", flush=True)
        raise Error(f"{len(details)} of {count} results differ from NumPy's. Please report this.")
    print(f"\nAll {count} results agree with NumPy's.")


def _rows(device: Device) -> Iterator[tuple[str, dict[str, str | None]]]:
    for case in cases():
        request = Request.read(case.source, case.options)
        settings = level_parts(request)[0].settings
        with device.call(partial(Surface, device, request.source, settings)) as surface:
            faults = {trial: _caught(_fault, surface, case, trial) for trial in TRIALS}
        yield case.name, faults
    yield "trilinear", {"mesh": _caught(topology_fault, device)}


def _caught(check: Callable[..., str | None], *arguments: object) -> str | None:
    try:
        return check(*arguments)
    except Exception as error:  # one refused shader, say, must not stop the other trials
        return cause_of(error)


def _fault(surface: Surface, case: Case, trial: str) -> str | None:
    device, classify = surface.device, surface.classifier.classify
    if case.earlier_level is not None:
        # The modes classify within frames, which leave their lists' lengths on the GPU.
        for settings in (replace(surface.settings, level=case.earlier_level), surface.settings):
            device.call(partial(classify, settings), frame=trial != "mesh")
    return device.call(lambda: TRIALS[trial](surface, case.expected))


def _print_row(name: str, *cells: str) -> None:
    row = f"{name:{_COLUMN}}" + "".join(f"{cell:{_COLUMN + 1}}" for cell in cells)
    print(row.rstrip(), flush=True)
