"""The libraries offer the public functions, and no name that could clash with a program's."""

import re
import unittest

from project import BUILD, HEADERS, SYMBOL_LIST, dynamic_entries, run

LIBRARIES = "libsdbshard", "libsdbshard-mock"
PUBLIC_NAME = re.compile("sdbs(_[a-z0-9]+)+")


def defined(library, scope):
    rows = run("nm", scope, "--defined-only", BUILD / "lib" / library).splitlines()
    return {row.split()[2] for row in rows if len(row.split()) == 3}


def exported(library):
    return defined(library + ".so", "--dynamic")


def declared(headers):
    code = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.S)
    code = re.sub(r"\b(typedef|static inline)\b[^;{]*", "", code)
    return set(re.findall(r"\b(sdbs_\w+)\(", code))


class Symbols(unittest.TestCase):
    def test_exports_are_those_listed(self):
        listed = set(SYMBOL_LIST.read_text().split())
        actual = set().union(*map(exported, LIBRARIES))
        if actual - listed:
            self.fail("If these functions are to be public for good, add them to "
                      "cmake/exported_symbols.txt, which is sorted. If not, take away their "
                      "SDBS_API:\n" + "\n".join(sorted(actual - listed)))
        if listed - actual:
            self.fail("These functions of cmake/exported_symbols.txt are gone, which breaks the "
                      "programs that call them:\n" + "\n".join(sorted(listed - actual)))

    def test_each_library_exports_what_its_headers_declare(self):
        mock = {path for path in HEADERS if path.name == "mock.h"}
        self.assertEqual(exported("libsdbshard"), declared(set(HEADERS) - mock))
        self.assertEqual(exported("libsdbshard-mock"), declared(mock))

    def test_no_internal_name_is_exported(self):
        for library in LIBRARIES:
            names = exported(library)
            self.assertEqual([name for name in names if not PUBLIC_NAME.fullmatch(name)], [])

    def test_static_libraries_keep_to_the_prefix(self):
        for library in LIBRARIES:
            names = defined(library + ".a", "--extern-only")
            self.assertIn("sdbs_item_free", names)
            # Names that start with two underscores are the compiler's.
            self.assertEqual([name for name in names if not name.startswith(("sdbs_", "__"))], [])

    def test_sonames(self):
        for library in LIBRARIES:
            self.assertEqual(dynamic_entries(BUILD / f"lib/{library}.so", "SONAME"),
                             [f"{library}.so.0"])


if __name__ == "__main__":
    unittest.main()
