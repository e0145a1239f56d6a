"""Mistakes in a user's files or settings, as opposed to faults in the code."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Shown as it is, with no traceback, so each problem names its file, its place and the remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class Problems:
    """Gathers mistakes, so that a user sees them all at once."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, problem: str) -> None:
        if problem not in self.found:
            self.found.append(problem)

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            for problem in error.problems:
                self.add(problem)

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)
