#!/usr/bin/python3
"""Checks that each folder of C code keeps to its place in docs/architecture.md's layers."""
import re
import sys
from pathlib import Path
from typing import Iterator

TOOL_LAYERS = ["commands", "import", "output"]
ON_PUBLIC_HEADERS: dict[str, set[str]] = {"cli": {"values"}, "backup": {"base"}}

# The folders beside src/, and all that each may include apart from the public headers.
SERVERS = {
    "server": ("server/", "base/", "query/query.h"),
    "mock-server": ("server/", "base/", "query/"),
    "gateway": ("gateway/", "server/", "base/", "config/aws_file.h"),
}

# What only some layers may do: a pattern, those layers, and what the others use in its place.
RESERVED = [
    (r"<curl/", {"http"}, "use http/http.h"),
    (r"\b(clock_gettime|gettimeofday|nanosleep|RAND_bytes|pthread_\w+)\([^)]", {"os", "cli"},
     "use os/os.h"),
    (r"\bsdbs__(request_send|form_add\w*)\(", {"wire", "client", "domain"}, "use domain/actions.h"),
    (r"\bSDBS_SPLIT_(NONE|PREPARING|COPYING|FROZEN|SWITCHED|ABORTING)\b",
     {"route", "migrate", "admin", "cli"}, "ask route/migration_rules.h"),
]


def read_rows(root: Path) -> dict[str, int]:
    """The row of each layer, counted from the top."""
    section = (root / "docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(\w+)`", cell)}


def may_include(parts: tuple[str, ...], used: str, rows: dict[str, int]) -> bool:
    layer = parts[0]
    if used in (layer, "sdbshard"):
        return True
    if layer == "cli" and used in TOOL_LAYERS:
        if parts[1] not in TOOL_LAYERS:
            return parts[1] == "main.c"
        return TOOL_LAYERS.index(used) >= TOOL_LAYERS.index(parts[1])
    if layer in ON_PUBLIC_HEADERS:
        return used in ON_PUBLIC_HEADERS[layer]
    return rows.get(used, -1) > rows[layer]


def find_server_faults(root: Path) -> Iterator[str]:
    for folder, allowed in SERVERS.items():
        for path in sorted((root / folder).rglob("*.[ch]")):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                included = re.match(r'#include "(.+/.+)"', line)
                if included and not included[1].startswith(("sdbshard/", *allowed)):
                    yield f"{path}:{number}: {folder}/ may not use {included[1]}"


def find_faults(root: Path) -> Iterator[str]:
    rows = read_rows(root)
    for path in sorted((root / "src").rglob("*.[ch]")):
        parts = path.relative_to(root / "src").parts
        if parts[0] not in rows:
            yield f"{path}: its folder is not in the table of layers"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            included = re.match(r'#include "([^/"]+)/', line)
            if included and not may_include(parts, included[1], rows):
                yield f"{path}:{number}: {'/'.join(parts[:-1])}/ may not use {included[1]}/"
            for pattern, layers, advice in RESERVED:
                if parts[0] not in layers and re.search(pattern, line):
                    yield f"{path}:{number}: this is not for {parts[0]}/; {advice}"


if __name__ == "__main__":
    faults = [*find_faults(Path(sys.argv[1])), *find_server_faults(Path(sys.argv[1]))]
    sys.exit("\n".join(faults) or 0)
