"""A CMake project finds an installed copy."""

import shutil
import unittest

from project import BUILD, CMAKE, SOURCE, VERSION, run
from user_case import ALL_FILES, UserCase, installed_files, library_folder, our_shared_libraries

ASKS_FOR_A_VERSION = """
cmake_minimum_required(VERSION 3.18)
project(asker LANGUAGES NONE)
find_package(sdbshard ${WANTED} REQUIRED)
message(STATUS "found ${sdbshard_VERSION}")
"""


class FindPackage(UserCase):
    def test_installed_files(self):
        prefix = self.install()
        self.assertEqual(installed_files(prefix), ALL_FILES)
        for program in "sdbshard", "sdbshard-gateway", "sdbshard-mock":
            self.assertEqual(run(prefix / "bin" / program, "--version"), f"{program} {VERSION}\n")
        for path in (*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")):
            for folder in SOURCE, BUILD:
                self.assertNotIn(f"{folder}/", path.read_text())

    @unittest.skipUnless(shutil.which("systemd-analyze"), "systemd is not installed")
    def test_systemd_accepts_the_unit(self):
        prefix = self.install()
        unit = prefix / "lib/systemd/system/sdbshard-gateway.service"
        # systemd looks for a bare name only under /usr and /usr/local.
        unit.write_text(unit.read_text().replace("ExecStart=", f"ExecStart={prefix}/bin/"))
        run("sh", "-c", 'systemd-analyze verify --man=no "$0" 2>"$0.log"', unit)
        self.assertNotIn(unit.name, unit.with_suffix(".service.log").read_text())

    def test_a_request_for_an_earlier_release_finds_this_one(self):
        package = library_folder(self.install()) / "cmake/sdbshard"
        (self.folder / "CMakeLists.txt").write_text(ASKS_FOR_A_VERSION)

        def find(version):
            return run(CMAKE, "-S", self.folder, "-B", self.folder / f"build-{version}",
                       f"-Dsdbshard_DIR={package}", f"-DWANTED={version}")

        for version in "0.1", "0.1.0", VERSION:
            self.assertIn(f"-- found {VERSION}\n", find(version))
        with self.assertRaisesRegex(AssertionError, r"requested\s+version"):
            find(f"{VERSION}.1")

    def test_every_library(self):
        build = self.build(self.consumer, f"-DCMAKE_PREFIX_PATH={self.install()}",
                           "-DCOMPONENTS=static;mock;mock_static")
        self.assertEqual(our_shared_libraries(build / "client"), ["libsdbshard.so.0"])
        self.assertEqual(our_shared_libraries(build / "with_mock"),
                         ["libsdbshard-mock.so.0", "libsdbshard.so.0"])
        self.assertEqual(our_shared_libraries(build / "client_static"), [])
        self.assertEqual(our_shared_libraries(build / "with_mock_static"), [])
        self.assert_client_works(build / "client")
        self.assert_client_works(build / "client_static")
        self.assert_mock_works(build / "with_mock")
        self.assert_mock_works(build / "with_mock_static")

    def test_only_static_libraries_need_other_packages(self):
        options = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON"
                   for package in ("CURL", "LibXml2", "OpenSSL", "PkgConfig", "SQLite3")]
        options.append(f"-DCMAKE_PREFIX_PATH={self.install()}")
        build = self.build(self.consumer, *options, "-DCOMPONENTS=mock")
        self.assert_mock_works(build / "with_mock")
        with self.assertRaisesRegex(AssertionError, r"The component static needs \w+::"):
            self.build(self.consumer, *options, "-DCOMPONENTS=static")


if __name__ == "__main__":
    unittest.main()
