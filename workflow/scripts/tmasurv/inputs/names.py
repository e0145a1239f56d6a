"""Users' names and paths, as the file system needs them."""

import hashlib
import re
import unicodedata
from pathlib import Path

PLAIN = re.compile(r"[A-Za-z0-9]([A-Za-z0-9_.-]{0,78}[A-Za-z0-9_])?")
# Windows' devices, and the ending of the names made here, so that no plain name can equal one of those.
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*--[0-9a-f]{10}", re.IGNORECASE)


def file_name(text: str) -> str:
    """A plain name as it is; any other as its readable part and a hash of the whole."""
    if PLAIN.fullmatch(text) and not RESERVED.fullmatch(text):
        return text
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    readable = re.sub(r"[^A-Za-z0-9]+", "_", letters).strip("_")[:60] or "id"
    return f"{readable}--{hashlib.sha256(text.encode()).hexdigest()[:10]}"


def local_path(text: str | Path, folder: str | Path = "") -> str:
    """A path typed on any system, starting from `folder` unless it is absolute."""
    path = Path(str(text).replace("\\", "/"))
    return str(Path(folder) / (path.expanduser() if path.parts[:1] == ("~",) else path))
