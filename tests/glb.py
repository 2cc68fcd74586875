"""Reading a GLB file without the product's code."""

import json
import struct
from pathlib import Path

import numpy as np


def glb(path):
    """Its document, and what reads an accessor of three floats."""
    data = Path(path).read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])

    def read(accessor):
        view = document["bufferViews"][document["accessors"][accessor]["bufferView"]]
        start = 28 + length + view["byteOffset"]
        return np.frombuffer(data[start : start + view["byteLength"]], "<f4").reshape(-1, 3)

    return document, read
