"""The transport and signing work with the oldest and the newest libcurl and OpenSSL claimed."""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from project import CMAKE, SOURCE, run
from user_case import UserCase

TESTS = ["unit.sign", "unit.sign_vectors", "integration.actions", "integration.errors",
         "integration.cancel", "integration.lookups", "integration.lost_replies_http",
         "integration.sockets", "integration.large_items"]
TOOL_TESTS = ["integration.transport", "interop.roles"]
TOOL_TARGETS = ["sdbshard_cli", "sdbshard_mock_program", "fake_store", "profile_probe"]


def oldest(package: str) -> str:
    """The version that the build asks for, such as 3.0.0."""
    claims = (SOURCE / "cmake/Dependencies.cmake").read_text()
    return re.findall(rf"{package}(?:_MINIMUM)? (\d+\.\d+)", claims)[0] + ".0"


class Dependencies(UserCase):
    def fetch(self, name: str, *packages: str) -> Path:
        prefix = self.folder / name
        run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels",
            "--channel", "conda-forge", *packages)
        for package in "libcurl", "openssl":
            print(*(path.stem for path in prefix.glob(f"conda-meta/{package}-*")), file=sys.stderr)
        return prefix

    def check(self, *packages: str) -> None:
        prefix, build = self.fetch("prefix", *packages), self.folder / "build"
        # Its headers come before the system's, as they do in /usr/local.
        run(CMAKE, "-S", SOURCE, "-B", build, "-DCMAKE_BUILD_TYPE=None", "-DSDBS_WERROR=ON",
            f"-DCURL_ROOT={prefix}", f"-DOPENSSL_ROOT_DIR={prefix}", f"-DIconv_ROOT={prefix}",
            f"-DCMAKE_C_FLAGS=-isystem {prefix}/include")
        run(CMAKE, "--build", build, "--parallel", str(os.cpu_count() or 1), "--target",
            *TOOL_TARGETS, *("test_" + name.replace(".", "_") for name in TESTS))
        loaded = run("ldd", build / "bin/sdbshard")
        for library in "libcurl", "libcrypto":
            self.assertIn(f"{prefix}/lib/{library}.so", loaded)
        run(Path(CMAKE).with_name("ctest"), "--output-on-failure", "--no-tests=error", "-j", "4",
            "-R", f"^({'|'.join(TESTS + TOOL_TESTS)})$", cwd=build)

    def test_oldest(self):
        self.check(f"libcurl=={oldest('CURL')}", f"openssl=={oldest('OpenSSL')}")

    def test_newest_with_iconv_as_a_library_of_its_own(self):
        self.check("libcurl", "openssl=3", "libiconv")
        # This one remembers a look-up that was refused.
        run(self.folder / "build/tests/test_integration_lookups",
            env={"LD_LIBRARY_PATH": str(self.fetch("8.16", "libcurl=8.16") / "lib")})


if __name__ == "__main__":
    if not shutil.which("micromamba"):
        print("skipped: micromamba is not installed")
        sys.exit(77)
    unittest.main()
