"""The .deb, unpacked, is a working installation, and names the packages that it needs."""

import re
import shutil
import sys
import unittest
from pathlib import Path

from project import CMAKE, SOURCE, VERSION, run
from user_case import ALL_FILES, UserCase, installed_files

# Where the build states a minimum version, by the start of the name of Debian's package.
MINIMUMS = {"libcurl": r"SDBS_CURL_MINIMUM ([\d.]+)", "libssl": r"OpenSSL ([\d.]+) REQUIRED",
            "libjansson": r"jansson>=([\d.]+)", "libmicrohttpd": r"libmicrohttpd>=([\d.]+)",
            "libsqlite": r"SQLite3 ([\d.]+) REQUIRED"}
BUILD_FILES = ("cmake/Dependencies.cmake", "src/cli/CMakeLists.txt", "server/CMakeLists.txt",
               "mock-server/CMakeLists.txt", "gateway/CMakeLists.txt")


def numbers(version):
    return tuple(map(int, re.match(r"\d+(\.\d+)*", version).group().split(".")))


def versions_that_the_build_asks_for(package):
    text = "".join((SOURCE / name).read_text() for name in BUILD_FILES)
    return re.findall(MINIMUMS[package], text)


def versions_that_added_our_curl_options():
    """libcurl's headers do not say, so this knows only the options that came after 7.63."""
    added = {"CURLOPT_MAXAGE_CONN": "7.65", "CURLOPT_AWS_SIGV4": "7.75",
             "CURLOPT_PREREQFUNCTION": "7.80"}
    code = "".join(path.read_text() for path in SOURCE.glob("src/http/*.c"))
    return [version for option, version in added.items() if option in code]


class Deb(UserCase):
    def test_contents(self):
        build = self.build(SOURCE, "-DCMAKE_INSTALL_PREFIX=/usr", "-DSDBS_BUILD_TESTS=OFF")
        run(Path(CMAKE).with_name("cpack"), cwd=build)
        architecture = run("dpkg", "--print-architecture").strip()
        deb = build / f"sdbshard_{VERSION}_{architecture}.deb"
        root = self.folder / "root"
        run("dpkg-deb", "--raw-extract", deb, root)

        self.assertEqual(sorted(path.name for path in root.iterdir()), ["DEBIAN", "usr"])
        self.assertEqual(installed_files(root / "usr"), ALL_FILES)
        for row in run("dpkg-deb", "--contents", deb).splitlines():
            self.assertRegex(row, r"^([d-]rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root ")
        for script in "postinst", "postrm":
            self.assertIn("ldconfig", (root / "DEBIAN" / script).read_text())

        # The packages' names end in numbers that differ between releases of Debian.
        depends = run("dpkg-deb", "--field", deb, "Depends").split(", ")
        self.assertEqual({re.match("[a-z]+", package).group() for package in depends},
                         {"libc", "libcsv", "libcurl", "libgnutls", "libjansson", "libmicrohttpd",
                          "libsqlite", "libssl", "libxml"})
        for package in MINIMUMS:
            stated = re.findall(rf"{package}\S* \(>= (.*?)\)", ", ".join(depends))
            needed = versions_that_the_build_asks_for(package)
            if package == "libcurl":
                needed += versions_that_added_our_curl_options()
            self.assertGreaterEqual(max(map(numbers, stated)), max(map(numbers, needed)), depends)

        self.assert_gateway_works(root / "usr/bin")

        consumer = self.build(self.consumer, f"-DCMAKE_PREFIX_PATH={root}/usr",
                              "-DCOMPONENTS=static;mock")
        self.assert_client_works(consumer / "client_static")
        self.assert_mock_works(consumer / "with_mock")


if __name__ == "__main__":
    if not shutil.which("dpkg-shlibdeps"):
        sys.exit(77)
    unittest.main()
