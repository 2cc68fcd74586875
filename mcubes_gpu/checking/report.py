"""Running the check, and printing it in a form to paste into a bug report."""

import functools
import platform
from dataclasses import replace
from importlib import metadata

from mcubes_gpu import __version__
from mcubes_gpu.checking.cases import TRIALS, Case, cases
from mcubes_gpu.checking.topology import topology_fault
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
    for case in cases():
        faults = _faults(device, case)
        _print_row(case.name, *("WRONG" if fault else "ok" for fault in faults.values()))
        details += [f"{case.name}, {trial}: {fault}" for trial, fault in faults.items() if fault]
        count += len(faults)
    fault = _topology_fault(device)
    _print_row("trilinear", "WRONG" if fault else "ok")
    count += 1
    if fault:
        details.append(f"trilinear, mesh: {fault}")
    if details:
        print("", *details[:_MAX_DETAILS], sep="\n", flush=True)
        raise Error(f"{len(details)} of {count} results differ from NumPy's. Please report this.")
    print(f"\nAll {count} results agree with NumPy's.")


def _faults(device: Device, case: Case) -> dict[str, str | None]:
    request = Request.read(case.source, case.options)
    settings = level_parts(request)[0].settings
    with device.call(lambda: Surface(device, request.source, settings)) as surface:
        return {trial: _fault(surface, case, trial) for trial in TRIALS}


def _fault(surface: Surface, case: Case, trial: str) -> str | None:
    device, classify = surface.device, surface.classifier.classify
    try:
        if case.earlier_level is not None:
            # The modes classify within frames, which leave their lists' lengths on the GPU.
            for settings in (replace(surface.settings, level=case.earlier_level), surface.settings):
                device.call(functools.partial(classify, settings), frame=trial != "mesh")
        return device.call(lambda: TRIALS[trial](surface, case.expected))
    except Exception as error:  # one refused shader, say, must not stop the other trials
        return cause_of(error)


def _topology_fault(device: Device) -> str | None:
    try:
        return topology_fault(device)
    except Exception as error:
        return cause_of(error)


def _print_row(name: str, *cells: str) -> None:
    row = f"{name:{_COLUMN}}" + "".join(f"{cell:{_COLUMN + 1}}" for cell in cells)
    print(row.rstrip(), flush=True)
