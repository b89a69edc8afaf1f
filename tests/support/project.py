"""Where the project's files are, and how a test runs other programs, such as the compiler."""

import os
import subprocess
from pathlib import Path
from typing import List, Mapping, Optional, Union

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SDBS_BIN_DIR"]).parent
VERSION = os.environ["SDBS_VERSION"]
CC = os.environ["CC"]
CMAKE = os.environ["SDBS_CMAKE"]
HEADER_FOLDERS = [SOURCE / "include", SOURCE / "mock-server/include"]
HEADERS = sorted(path for folder in HEADER_FOLDERS for path in folder.glob("sdbshard/*.h"))
INCLUDE_FLAGS = [f"-I{folder}" for folder in HEADER_FOLDERS]
SYMBOL_LIST = SOURCE / "cmake/exported_symbols.txt"
PATIENCE_S = 1500

Word = Union[str, Path]


def run(*command: Word, cwd: Optional[Path] = None,
        env: Optional[Mapping[str, str]] = None) -> str:
    """Returns what a command prints, or fails with that. `env` adds to the environment."""
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **(env or {})}, timeout=PATIENCE_S,
                          stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, command))} ended with status {done.returncode}:\n"
                             f"{done.stdout}{done.stderr}")
    return done.stdout


def dynamic_entries(binary: Path, kind: str) -> List[str]:
    """The values of one kind, such as NEEDED, in a program's or library's dynamic section."""
    rows = (line.split() for line in run("objdump", "-p", binary).splitlines())
    return [row[1] for row in rows if len(row) == 2 and row[0] == kind]
