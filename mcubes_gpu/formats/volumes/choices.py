"""Choosing among the volumes that one file or folder holds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mcubes_gpu.core import InputError, dimensions


class Choice(NamedTuple):
    name: str
    about: str = ""
    aliases: tuple[str, ...] = ()


class UnchosenError(InputError):
    """A file holds several volumes and none was chosen. The options in `first` pick the first."""

    first: Mapping[str, str] = {}
    advice = ""

    @classmethod
    def of(cls, advice: str, first: Mapping[str, str], cause: str = "") -> "UnchosenError":
        error = cls(f"{cause}{advice}")
        error.advice, error.first = advice, first
        return error

    def reworded(self, message: str) -> "UnchosenError":
        self.args = (message,)
        return self


def array_choice(name: str, shape: Sequence[int], dtype: object) -> Choice:
    return Choice(name, f"{dimensions(shape)} {dtype}")


def numbered(names: Sequence[str]) -> list[Choice]:
    return [Choice(str(at), name, (name,) if name else ()) for at, name in enumerate(names)]


def find(choices: Sequence[Choice], given: object) -> int | None:
    named = [at for at, one in enumerate(choices) if one.name == str(given)]
    found = named or [at for at, one in enumerate(choices) if str(given) in one.aliases]
    return found[0] if len(found) == 1 else None


def listing(choices: Sequence[Choice]) -> str:
    if any(one.about and one.name[:1] in "#0123456789" for one in choices):
        return "; ".join(f"{one.name} ({one.about})" if one.about else one.name for one in choices)
    return ", ".join(one.name for one in choices)
