"""Release 0.1, which every later one must stay compatible with, and where its build is kept."""

import shutil
import subprocess
import sys

from project import BUILD, SOURCE
from release import Release

COMMIT = "8bf8bb1bbc15736fac344a0d024036ca65fe89a1"
FOLDER = BUILD / "compat" / COMMIT[:7]
OLD_SOURCE = FOLDER / "source"
OLD = Release("old", FOLDER / "build")
SKIPPED = 77


def skip_without_history() -> None:
    """An unpacked archive or a shallow clone lacks the commit."""
    lookup = ["git", "-C", str(SOURCE), "cat-file", "-e", COMMIT]
    if not shutil.which("git") or subprocess.run(lookup, capture_output=True).returncode != 0:
        print(f"skipped: git does not find release 0.1, commit {COMMIT}, in {SOURCE}")
        sys.exit(SKIPPED)
