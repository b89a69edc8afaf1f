"""Compares two builds of a shared library with abidiff, and allows only additions.

abidiff's own filters let too much through or too little. It tells a public header by its bare
name, which src/ uses too, and a suppression for a struct that grew can hide other changes to it.
So what may differ is taken out of abidw's descriptions, and abidiff must then find nothing.
"""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from project import run

PUBLIC_HEADER = re.compile(r"(^|/)include/sdbshard/\w+\.h$")
# Only the library allocates these, and a program reaches each through a pointer of its own.
HANDED_OUT_SINGLY = {"sdbs_shard_info", "sdbs_split_info", "sdbs_table_info", "sdbs_domain_stats",
                     "sdbs_result"}
ABI_CHANGE = 4  # a bit of abidiff's exit status; the lower ones are its own failures


def breaking_changes(old_library: Path, new_library: Path) -> str:
    """abidiff's report, or "" if the new library only adds to the old."""
    old, new = _describe(old_library), _describe(new_library)
    _remove_appended_fields(old, new)
    _remove_added_enumerators(old, new)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "old.abi"), Path(folder, "new.abi")]
        for path, corpus in zip(paths, (old, new)):
            path.write_bytes(ElementTree.tostring(corpus))
        # A field's new name is "harmless" to a binary, but breaks a program's source.
        done = subprocess.run(["abidiff", "--no-default-suppression", "--no-added-syms",
                               "--harmless", *map(str, paths)], capture_output=True, text=True)
    if done.returncode == 0:
        return ""
    assert done.returncode > 0 and done.returncode % ABI_CHANGE == 0, f"abidiff failed: {done}"
    return done.stdout or f"abidiff ended with status {done.returncode}"


def _describe(library: Path) -> Element:
    # Without this flag, abidw loses the types of functions that the library itself calls.
    corpus = ElementTree.fromstring(run("abidw", "--drop-undefined-syms", library))
    symbols = {symbol.attrib["name"] for symbol in corpus.iter("elf-symbol")}
    typed = {node.get("elf-symbol-id") for node in corpus.iter()}
    assert symbols and symbols <= typed, (
        f"{library} has no debug information for {sorted(symbols - typed)}")

    for struct in corpus.iter("class-decl"):
        if not _is_public(struct):
            _make_opaque(struct)
    return corpus


def _is_public(declaration: Element) -> bool:
    return bool(PUBLIC_HEADER.search(declaration.get("filepath", "")))


def _make_opaque(struct: Element) -> None:
    kept = {key: struct.attrib[key] for key in ("name", "id", "is-struct", "visibility")}
    struct.clear()
    struct.attrib.update({**kept, "is-declaration-only": "yes"})


def _namesakes(old: Element, new: Element, tag: str) -> Iterator[tuple[Element, Element]]:
    """Each public type of one kind that both libraries have."""
    before = {node.get("name"): node for node in old.iter(tag) if _is_public(node)}
    for after in list(new.iter(tag)):
        if _is_public(after) and after.get("name") in before:
            yield before[after.get("name")], after


def _remove_appended_fields(old: Element, new: Element) -> None:
    """A field in the old struct's final padding stays: an old program leaves garbage there."""
    for before, after in _namesakes(old, new, "class-decl"):
        first = before.find("data-member/var-decl")
        old_size = int(before.attrib["size-in-bits"])
        has_size = first is not None and first.get("name") == "size"
        if not has_size and before.get("name") not in HANDED_OUT_SINGLY:
            continue
        for member in after.findall("data-member"):
            if int(member.attrib["layout-offset-in-bits"]) >= old_size:
                after.remove(member)
                after.set("size-in-bits", str(old_size))


def _remove_added_enumerators(old: Element, new: Element) -> None:
    for before, after in _namesakes(old, new, "enum-decl"):
        known = {enumerator.get("name") for enumerator in before.findall("enumerator")}
        for enumerator in after.findall("enumerator"):
            if enumerator.get("name") not in known:
                after.remove(enumerator)
