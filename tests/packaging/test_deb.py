"""The .deb, unpacked, is a working installation, and names the packages that it needs."""

import re
import shutil
import sys
import unittest
from pathlib import Path

from project import CMAKE, SOURCE, VERSION, run
from user_case import ALL_FILES, UserCase, installed_files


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

        consumer = self.build(self.consumer, f"-DCMAKE_PREFIX_PATH={root}/usr",
                              "-DCOMPONENTS=static;mock")
        self.assert_client_works(consumer / "client_static")
        self.assert_mock_works(consumer / "with_mock")


if __name__ == "__main__":
    if not shutil.which("dpkg-shlibdeps"):
        sys.exit(77)
    unittest.main()
