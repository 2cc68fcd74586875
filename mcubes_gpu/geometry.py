"""Where pickles that were written by 99cef3b look for `Mesh`, `Volume` and `Particles`."""

import sys

from mcubes_gpu.core import mesh, volume
from mcubes_gpu.sources import particles

for _module in (mesh, volume, particles):
    sys.modules[f"{__name__}.{_module.__name__.rpartition('.')[2]}"] = _module
