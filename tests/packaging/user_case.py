"""Does what a user does, in a folder outside the checkout."""

import os
import shutil
import tempfile
import unittest
from contextlib import closing
from pathlib import Path
from typing import List, Set
from unittest.mock import patch

from gateway_process import GatewayProcess
from mock_process import MockProcess, boto3_client
from project import BUILD, CMAKE, SOURCE, VERSION, Word, dynamic_entries, run

LIBRARY_FILES = {
    *(f"include/sdbshard/{path.name}" for path in SOURCE.glob("include/sdbshard/*.h")),
    "lib/libsdbshard.a", "lib/libsdbshard.so", "lib/libsdbshard.so.0",
    f"lib/libsdbshard.so.{VERSION}", "lib/pkgconfig/sdbshard.pc",
    "lib/pkgconfig/sdbshard-static.pc"}
ALL_FILES = LIBRARY_FILES | {
    "bin/sdbshard", "bin/sdbshard-mock", "include/sdbshard/mock.h",
    "lib/libsdbshard-mock.a", "lib/libsdbshard-mock.so", "lib/libsdbshard-mock.so.0",
    f"lib/libsdbshard-mock.so.{VERSION}", "lib/pkgconfig/sdbshard-mock.pc",
    "lib/pkgconfig/sdbshard-mock-static.pc", "share/bash-completion/completions/sdbshard",
    "share/man/man1/sdbshard.1", "share/man/man1/sdbshard-mock.1",
    "bin/sdbshard-gateway", "share/man/man1/sdbshard-gateway.1",
    "lib/systemd/system/sdbshard-gateway.service"}


def library_folder(prefix: Path) -> Path:
    """It is lib, lib64 or a folder under lib, as the system's custom is."""
    (library,) = prefix.rglob("libsdbshard.a")
    return library.parent


def installed_files(prefix: Path) -> Set[str]:
    """All but the CMake package, whose names vary, with the library folder given as lib."""
    lib = str(library_folder(prefix).relative_to(prefix))
    paths = (path.relative_to(prefix) for path in prefix.rglob("*") if not path.is_dir())
    return {str(path).replace(lib, "lib", 1) for path in paths if "cmake" not in path.parts}


def our_shared_libraries(program: Path) -> List[str]:
    return sorted(name for name in dynamic_entries(program, "NEEDED") if "sdbshard" in name)


class UserCase(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.consumer = self.folder / "consumer"
        shutil.copytree(Path(__file__).parent / "consumer", self.consumer)

    def build(self, source: Path, *options: Word) -> Path:
        """Configures and builds a CMake project in a new folder, and returns that."""
        build = Path(tempfile.mkdtemp(prefix="build", dir=self.folder))
        run(CMAKE, "-S", source, "-B", build, *options)
        run(CMAKE, "--build", build, "--parallel", str(os.cpu_count() or 1))
        return build

    def install(self, build: Path = BUILD) -> Path:
        """Installs a build and then moves it, since no file may depend on the prefix."""
        first = self.folder / "first"
        # Every file is in this component. Naming it spares the manifest of a real installation.
        run(CMAKE, "--install", build, "--prefix", first, "--component", "Unspecified",
            env={"DESTDIR": ""})
        return first.rename(self.folder / "prefix")

    def assert_client_works(self, program: Path, **env: str) -> None:
        with MockProcess() as mock:
            self.assertEqual(run(program, env={**env, "AWS_ENDPOINT_URL_SIMPLEDB": mock.url}),
                             f"{VERSION} 1B Lugo\n")

    def assert_gateway_works(self, programs: Path) -> None:
        """boto3 makes a table through the gateway in that folder, and the tool there reads it."""
        with patch.dict(os.environ, SDBS_BIN_DIR=str(programs)), MockProcess() as mock, \
                GatewayProcess(mock.url, "--create-tables", "2") as gateway, \
                closing(boto3_client(gateway.url)) as sdb:
            sdb.create_domain(DomainName="orders")
            sdb.put_attributes(DomainName="orders", ItemName="1001",
                               Attributes=[{"Name": "city", "Value": "Oslo"}])
            self.assertEqual(mock.domains(), ["orders_A", "orders_B", "sdbshard"])
            self.assertEqual(
                run(programs / "sdbshard", "--endpoint", mock.url, "get", "orders", "1001"),
                '{"id":"1001","attributes":{"city":["Oslo"]}}\n')

    def assert_mock_works(self, program: Path, **env: str) -> None:
        self.assertEqual(run(program, env=env), "NumberDomainsExceeded\n")
