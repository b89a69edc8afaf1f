"""Types the commands of a page into one shell on a terminal, and checks what they print.

In a `console` block, a line that starts with "$ " is a command, which goes on while a line ends in
a backslash. The lines below it are its output, in which "..." stands for any text. A command must
succeed unless the next one is `echo $?`. A block of any kind after "as `NAME`:" is a file to save.
"""

import contextlib
import os
import pty
import re
import select
import shlex
import signal
import subprocess
from pathlib import Path
from typing import Iterator, List, NamedTuple, Tuple

PATIENCE_S = 200
BLOCK = re.compile(r"(?:as\s`([\w.]+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)

# After each command the shell prints its status between two record separators, and keeps it in $?.
REPORT = r"""status_=$?; printf '\036%d\036' $status_; (exit $status_)"""
REPORTED = re.compile(rb"(.*?)\x1e(\d+)\x1e", re.S)


class Step(NamedTuple):
    line: int
    command: str
    output: str


def read_steps(page: str) -> Iterator[Step]:
    for block in BLOCK.finditer(page):
        name, language, text = block.groups()
        line = page.count("\n", 0, block.start(3)) + 1
        if name:
            yield Step(line, f"printf %s {shlex.quote(text)} >{name}", "")
        elif language == "console":
            if not text.startswith("$ "):
                raise AssertionError(f"line {line}: the block does not start with a command")
            for typed in COMMAND.finditer(text):
                yield Step(line + text.count("\n", 0, typed.start()), *typed.groups())


def on_screen(printed: str) -> str:
    """What stays visible: a progress bar returns to the start of its line and is written over."""
    lines = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", printed).split("\r\n")
    return "\n".join(line.rpartition("\r")[2].rstrip() for line in lines)


def is_as_shown(output: str, shown: str) -> bool:
    return bool(re.fullmatch(".*".join(map(re.escape, shown.split("..."))), output, re.S))


@contextlib.contextmanager
def shell(script: str, folder: Path) -> Iterator[int]:
    """Gives the terminal of a bash with a bare environment, and ends all that it has started."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder),
                   "LANG": "C.UTF-8", "TERM": "xterm", "AWS_EC2_METADATA_DISABLED": "true"}
    ours, theirs = pty.openpty()
    with subprocess.Popen(["bash", "-c", script], cwd=folder, env=environment,
                          stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs,
                          start_new_session=True) as bash:
        try:
            yield ours
        finally:
            os.killpg(bash.pid, signal.SIGKILL)
            os.close(theirs)
            os.close(ours)


def read_results(terminal: int) -> Iterator[Tuple[str, int]]:
    """Yields each command's output and status."""
    unread = b""
    while select.select([terminal], [], [], PATIENCE_S)[0]:
        unread += os.read(terminal, 65536)
        while result := REPORTED.match(unread):
            unread = unread[result.end():]
            yield on_screen(result[1].decode()), int(result[2])
    yield on_screen(unread.decode()) + f"\n(nothing more for {PATIENCE_S} s)", -1


def follow(page: str, folder: Path) -> List[Step]:
    """Returns the steps, or fails at the first one that does not go as the page shows."""
    steps = list(read_steps(page))
    script = "".join(f"{step.command}\n{REPORT}\n" for step in steps)
    may_fail = [step.command == "echo $?" for step in steps[1:]] + [False]
    with shell(script, folder) as terminal:
        for step, is_excused, (output, status) in zip(steps, may_fail, read_results(terminal)):
            if (status != 0 and not is_excused) or not is_as_shown(output, step.output):
                raise AssertionError(f"line {step.line}: $ {step.command}\nended with status "
                                     f"{status} and printed:\n{output}\nThe page shows:\n"
                                     f"{step.output}")
    return steps
