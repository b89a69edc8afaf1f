"""Builds a simulator whose library has one planted fault. Only the patched file is compiled."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from faults import Fault

SOURCE = Path(__file__).resolve().parents[3] / "src"
BUILD = Path(os.environ["SDBS_BIN_DIR"]).parent


def patch(fault: Fault) -> str:
    text = (SOURCE / fault.path).read_text()
    if text.count(fault.old) != 1:
        raise ValueError(f"src/{fault.path} has {fault.old!r} {text.count(fault.old)} times, "
                         f"so update the planted fault {fault.name}")
    return text.replace(fault.old, fault.new)


def _compile(original: Path, copy: Path, output: Path) -> None:
    """As the build compiles the simulator's own copy of the file. A patch may leave code unused."""
    entry, = (entry for entry in json.loads((BUILD / "compile_commands.json").read_text())
              if Path(entry["directory"], entry["file"]).resolve() == original)
    command = shlex.split(entry["command"])
    command[command.index("-c") + 1] = str(copy)
    command[command.index("-o") + 1] = str(output)
    subprocess.run([*command, "-UNDEBUG", "-Wno-unused"], cwd=entry["directory"], check=True)


def build(fault: Fault, folder: Path) -> Path:
    """The patched object comes first, so the linker never takes the original from its archive."""
    copy, patched, program = folder / "patched.c", folder / "patched.o", folder / "sdbshard-sim"
    copy.write_text(patch(fault))
    _compile(SOURCE / fault.path, copy, patched)
    compiler, *inputs = (BUILD / "tests/sim/planted/link_arguments.txt").read_text().splitlines()
    subprocess.run([compiler, "-o", str(program), str(patched), *inputs], check=True)
    return program
