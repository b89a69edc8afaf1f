"""Builds from git history what the tests of this folder need of the old release."""

import os
import shutil
import tempfile
from pathlib import Path

from old_release import COMMIT, FOLDER, OLD, OLD_SOURCE, skip_without_history
from project import CMAKE, SOURCE, run

HERE = Path(__file__).resolve().parent

# The old tests compare the manual and the completion script with the tool's help. All three are
# parts of the product under test, so all three must be today's.
REPLACEMENTS = {"docs/sdbshard.1": SOURCE / "docs/sdbshard.1",
                "docs/sdbshard-mock.1": SOURCE / "docs/sdbshard-mock.1",
                "scripts/sdbshard.bash": SOURCE / "scripts/sdbshard.bash",
                "tests/integration/CMakeLists.txt": HERE / "old_integration.cmake"}


def unpack() -> None:
    """The source appears whole or not at all, so a run that was cut short does no harm."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        archive, tree = Path(scratch, "source.tar"), Path(scratch, "source")
        run("git", "-C", SOURCE, "archive", "--output", archive, COMMIT)
        shutil.unpack_archive(archive, tree)
        for name, replacement in REPLACEMENTS.items():
            (tree / name).unlink()
            (tree / name).symlink_to(replacement)
        tree.rename(OLD_SOURCE)


def build() -> None:
    # With no run path, the tests and examples cannot fall back on the old shared libraries.
    run(CMAKE, "-S", OLD_SOURCE, "-B", OLD.build, f"-DSDBS_COMPAT_DIR={HERE}",
        "-DBUILD_SHARED_LIBS=ON", "-DCMAKE_SKIP_BUILD_RPATH=ON", "-DSDBS_INSTALL=OFF",
        "-DCMAKE_BUILD_TYPE=RelWithDebInfo")
    run(CMAKE, "--build", OLD.build, "--target", "compat_programs",
        "--parallel", str(os.cpu_count() or 1))


if __name__ == "__main__":
    skip_without_history()
    if not OLD_SOURCE.exists():
        unpack()
    build()
