"""Results of earlier runs, in the user's cache folder. Whoever uses one checks it again.

An entry's name is a digest of popcheck's source, its solvers' versions, the rules and the boards,
so none can be stale. It holds a checksum, so a damaged one is passed over.
"""

import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from hashlib import sha256
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import popcheck.model
import popcheck.spec
from popcheck.spec.setup import Setup

MOST_BYTES, _LEAST_BYTES_A_FILE, _ENTRIES_TO_TRY = 64 * 2**20, 32 * 2**10, 6
_FORMAT, _SUFFIX = b"popcheck cache 1\n", ".entry"
_LIBRARIES = ("hypothesis", "llvmlite", "numpy", "oxidd", "z3-solver")
_SAT_LIBRARIES = ("pindakaas", "pycryptosat")
_OTHER_VALUES = {
    ("builtins", "range"),
    ("fractions", "Fraction"),
    ("popcheck.model.rules.catalogue", "_with"),
    ("popcheck.model.rules.readings", "Choices"),
    ("popcheck.model.rules.readings", "Readings"),
    ("popcheck.model.terms.values", "Term"),
}
_Value = TypeVar("_Value")


class Entry(NamedTuple):
    admitted: Mapping[str, tuple[str, ...]]
    """For each question, the readings that were admitted then, with the one in force first."""
    value: Any

    def covers(self, setup: Setup) -> bool:
        """Whether every reading that is admitted now was admitted then."""
        return all({*now} <= {*self.admitted[q]} for q, now in _admitted(setup).items())

    def has_the_defaults_of(self, setup: Setup) -> bool:
        return all(then[0] == setup.answer(q) for q, then in self.admitted.items())


@dataclass(frozen=True)
class Cache:
    """With no folder, it keeps nothing. A folder that cannot be used is no error either."""

    folder: Path | None = None
    version: str = ""

    @classmethod
    def of_the_user(cls) -> "Cache":
        from platformdirs import user_cache_path

        home = Path(os.environ.get("XDG_CACHE_HOME", ""))
        folder = home / "popcheck" if home.is_absolute() else user_cache_path("popcheck", False)
        _trim(folder)
        return cls(folder, _version())

    def recall(self, setup: Setup, *key: object) -> Iterator[Entry]:
        """The entries with this key, for any readings: these very ones, and then the newest."""
        if self.folder is None:
            return
        exact = self._path(setup, key)
        alike = _newest_first(self.folder, exact.name.partition("-")[0])
        for path in dict.fromkeys([exact, *(path for path, _ in alike[:_ENTRIES_TO_TRY])]):
            if entry := _read(path):
                yield entry

    def keep(self, setup: Setup, value: object, *key: object) -> None:
        if self.folder is None:
            return
        path, body = self._path(setup, key), pickle.dumps(Entry(_admitted(setup), value))
        # Renaming is atomic, so that another run reads the whole of an entry or nothing.
        draft = path.with_name(f"draft-{os.urandom(8).hex()}{_SUFFIX}")
        with suppress(OSError):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            draft.write_bytes(_FORMAT + _checksum(path, body) + body)
            draft.replace(path)

    def reuse(
        self,
        setup: Setup,
        key: tuple[object, ...],
        again: Callable[[Entry], _Value | None],
        afresh: Callable[[], _Value],
        is_final: Callable[[_Value], bool],
    ) -> _Value:
        """The first thing that `again` makes of an entry; or else a new result, kept if final."""
        for entry in self.recall(setup, *key):
            if (reused := again(entry)) is not None:
                return reused
        if is_final(found := afresh()):
            self.keep(setup, found, *key)
        return found

    def _path(self, setup: Setup, key: object) -> Path:
        assert self.folder
        game = _digest(self.version, setup.rules.additions, setup.boards, key)
        return self.folder / f"{game}-{_digest(_admitted(setup))}{_SUFFIX}"


NO_CACHE = Cache()


class _ValuesOnly(pickle.Unpickler):
    """Builds only popcheck's records, so that a file in the cache cannot run a program."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _OTHER_VALUES:
            return super().find_class(module, name)
        if module.startswith(("popcheck.model.", "popcheck.checks.")) and "." not in name:
            found = super().find_class(module, name)
            is_record = is_dataclass(found) or hasattr(found, "_fields")
            if is_record and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no record")


def _read(path: Path) -> Entry | None:
    # Unpickling can fail in any way.
    with suppress(Exception):
        data = path.read_bytes().removeprefix(_FORMAT)
        checksum, body = data[:32], data[32:]
        if checksum == _checksum(path, body):
            with suppress(OSError):
                os.utime(path)
            return Entry(*_ValuesOnly(BytesIO(body)).load())
    return None


def _checksum(path: Path, body: bytes) -> bytes:
    """It takes in the name, so that an entry is good only under its own."""
    return sha256(path.name.encode() + body).digest()


def _admitted(setup: Setup) -> dict[str, tuple[str, ...]]:
    return {q: setup.choices.get(q) or setup.admitted(q) for q in sorted(setup.rules.questions)}


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def _version() -> str:
    from importlib.metadata import version

    libraries = [*_LIBRARIES, *filter(find_spec, _SAT_LIBRARIES)]
    digest = sha256(" ".join(map(version, libraries)).encode())
    for module in (popcheck.model.__file__, popcheck.spec.__file__, __file__):
        for path in sorted(Path(module).parent.rglob("*")):
            if path.suffix in (".py", ".toml"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


def _newest_first(folder: Path, prefix: str = "") -> list[tuple[Path, os.stat_result]]:
    found = []
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(prefix) and name.endswith(_SUFFIX):
                # Another run may remove it at any moment.
                with suppress(OSError):
                    found.append((folder / name, (folder / name).stat()))
    return sorted(found, key=lambda it: -it[1].st_mtime)


def _trim(folder: Path) -> None:
    """Removes the entries that were used longest ago, until the rest fit."""
    total = 0
    for path, status in _newest_first(folder):
        total += max(status.st_size, _LEAST_BYTES_A_FILE)
        if total > MOST_BYTES:
            with suppress(OSError):
                path.unlink()
