"""What every rule's script does first."""

import errno
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any

from tmasurv.errors import InputError


def start(snakemake: Any) -> dict[str, Any]:
    """Return the job's settings. From here on, an error goes to the terminal and to the job's first log."""
    log = Path(snakemake.log[0])
    log.write_text("")

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        mistake = isinstance(error, InputError)
        message = f"\n{error}\n" if mistake else "".join(traceback.format_exception(kind, error, trace))
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            message = "\nThe disk is full. Make room, and run the same command again.\n"
        print(message, file=sys.stderr)
        with suppress(OSError):
            log.write_text(message, encoding="utf-8")

    sys.excepthook = report
    return dict(snakemake.params.settings)
