"""A watcher for changes to a scene's files."""

import threading
from pathlib import Path

import watchfiles


class Watcher:
    def __init__(self, files: set[Path]) -> None:
        self.files = files  # resolved, as the events' paths are
        self._saved, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def saved(self) -> bool:
        """Return whether a file was saved since the last call."""
        saved = self._saved.is_set()
        if saved:
            self._saved.clear()
        return saved

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _watch(self) -> None:
        # Watch the folders, since many editors save by replacing the file.
        if folders := {file.parent for file in self.files if file.parent.is_dir()}:
            for _ in watchfiles.watch(
                *folders,
                watch_filter=lambda _, path: Path(path) in self.files,
                stop_event=self._stop,
                recursive=False,
                debounce=300,
                raise_interrupt=False,
            ):
                self._saved.set()
