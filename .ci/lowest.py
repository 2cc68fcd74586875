"""Print pip constraints that hold each dependency at the lowest version that we allow."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in sum((extras[name] for name in extras if name != "dev"), project["dependencies"]):
    if floor := re.match(r"([\w-]+)(?:\[.*\])?>=([\d.]+)", requirement):
        print(f"{floor[1]}=={floor[2]}")
