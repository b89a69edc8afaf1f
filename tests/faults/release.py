"""Where one release's programs and libraries are, so that a campaign can mix several."""

import os
from pathlib import Path
from typing import NamedTuple


class Release(NamedTuple):
    name: str
    build: Path

    @property
    def programs(self) -> Path:
        return self.build / "bin"

    @property
    def libraries(self) -> Path:
        return self.build / "lib"

    @property
    def helpers(self) -> Path:
        return self.build / "tests"

    @property
    def tool(self) -> Path:
        return self.programs / "sdbshard"


CURRENT = Release("current", Path(os.environ["SDBS_BIN_DIR"]).parent)
