"""The values that decide which surface is taken from a source."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

SIDES = ("above", "below")
DEFAULT_TOPOLOGY, TRILINEAR = TOPOLOGIES = ("separate", "trilinear")


@dataclass(frozen=True)
class Settings:
    """One surface's options, once they are checked and the source has filled in its defaults."""

    level: float  # the isovalue
    inside: str = "below"
    time: float = 0.0
    params: Mapping[str, Any] = field(default_factory=dict)
    topology: str = DEFAULT_TOPOLOGY
    sharp: bool = False
