"""Where the public scans are. docs/performance.md says where to get them."""

import os
from pathlib import Path

VOLUMES = Path(os.environ.get("MCUBES_VOLUMES", Path(__file__).parents[2] / "shared" / "volumes"))
