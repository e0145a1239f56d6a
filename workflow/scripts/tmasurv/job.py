"""What every rule's script does first."""

import errno
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, TypeVar

from tmasurv.errors import InputError

JobSettings = TypeVar("JobSettings")


def start(snakemake: Any, kind: type[JobSettings]) -> JobSettings:
    """Return the job's settings. From here on, an error goes to the terminal and to the job's first log."""
    log = Path(snakemake.log[0])
    log.write_text("")

    def report(error_type: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, InputError):
            message = f"\n{error}\n"
        elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            message = "\nThe disk is full. Make room, and run the same command again.\n"
        else:
            message = "".join(traceback.format_exception(error_type, error, trace))
        print(message, file=sys.stderr)
        with suppress(OSError):
            log.write_text(message, encoding="utf-8")

    sys.excepthook = report
    settings = snakemake.params.job["settings"]
    assert isinstance(settings, kind), f"the plan gave this script {type(settings).__name__}"
    return settings


def tell(snakemake: Any, *lines: str) -> None:
    """To the terminal, and to the job's first log."""
    with Path(snakemake.log[0]).open("a", encoding="utf-8") as log:
        for line in lines:
            print(line, file=sys.stderr)
            print(line, file=log)
