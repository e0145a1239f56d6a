"""Ending a run on a user's mistake."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tmasurv.errors import InputError


@contextmanager
def stopping_on_mistakes() -> Iterator[None]:
    """Only for use before any job has started."""
    try:
        yield
    except InputError as error:
        count = len(error.problems)
        heading = "One problem needs" if count == 1 else f"{count} problems need"
        print(
            f"\n{heading} your attention:", *(f"- {problem}" for problem in error.problems), sep="\n", file=sys.stderr
        )
        sys.stdout.flush()
        os._exit(1)  # Snakemake would print a traceback for any exception, SystemExit too.
