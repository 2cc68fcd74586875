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

    def __init__(
        self, message: str, advice: str = "", first: Mapping[str, str] = {}, listing: str = ""
    ) -> None:
        super().__init__(message)
        self.advice, self.first, self.listing = advice, first, listing


class NoSuchChoiceError(ValueError):
    """A name was given that is none of those in `listing`."""

    def __init__(self, message: str, listing: str = "") -> None:
        super().__init__(message)
        self.listing = listing


def array_choice(name: str, shape: Sequence[int], dtype: object, *aliases: str) -> Choice:
    return Choice(name, f"{dimensions(shape)} {dtype}", aliases)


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
