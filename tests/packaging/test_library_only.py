"""The library builds with libcurl, OpenSSL and libxml2 alone."""

import os
import unittest
from unittest.mock import patch

from project import SOURCE, dynamic_entries
from user_case import LIBRARY_FILES, UserCase, installed_files, library_folder


class LibraryOnly(UserCase):
    def build_library(self, *options):
        build = self.build(SOURCE, "-DSDBS_LIBRARY_ONLY=ON", "-DSDBS_WERROR=ON", *options)
        cache = (build / "CMakeCache.txt").read_text().lower()
        for stranger in "microhttpd", "sqlite", "csv", "cmocka", "python", "libjansson":
            self.assertFalse(stranger in cache, f"the build looked for {stranger}")
        return self.install(build)

    def test_with_jansson_turned_off(self):
        prefix = self.build_library("-DSDBS_USE_JANSSON=OFF")
        self.assertEqual(installed_files(prefix), LIBRARY_FILES)
        needed = dynamic_entries(library_folder(prefix) / "libsdbshard.so", "NEEDED")
        self.assertNotIn("jansson", " ".join(needed))
        for path in prefix.rglob("*.pc"):
            self.assertNotIn("jansson", path.read_text())

        find = f"-DCMAKE_PREFIX_PATH={prefix}"
        build = self.build(self.consumer, find, "-DCOMPONENTS=static")
        self.assert_client_works(build / "client")
        self.assert_client_works(build / "client_static")
        with self.assertRaisesRegex(AssertionError, "mock is not part of this installation"):
            self.build(self.consumer, find, "-DCOMPONENTS=mock")

    def test_where_jansson_cannot_be_found(self):
        with patch.dict(os.environ, PKG_CONFIG_LIBDIR=str(self.folder), PKG_CONFIG_PATH=""):
            prefix = self.build_library("-DCMAKE_BUILD_TYPE=Debug")
        self.assertEqual(installed_files(prefix), LIBRARY_FILES)


if __name__ == "__main__":
    unittest.main()
