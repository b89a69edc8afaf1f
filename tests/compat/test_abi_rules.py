"""The ABI check refuses each kind of break, and accepts each kind of addition.

Each case edits a copy of the old release's source, and builds a few of its files as a library.
"""

import shutil
import tempfile
import unittest
from pathlib import Path

from abi import breaking_changes
from old_release import OLD_SOURCE, skip_without_history
from project import CC, run

FILES = "src/table/calls.c", "src/admin/open.c", "src/admin/status.c"
TABLE_H = "include/sdbshard/table.h"
ADMIN_H = "include/sdbshard/admin.h"
ERROR_H = "include/sdbshard/error.h"
END_OF_OPTIONS = "} sdbs_table_options;"
APPENDED_OPTION = (TABLE_H, END_OF_OPTIONS, "int added;" + END_OF_OPTIONS)


class Rules(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.original = cls.build()

    @classmethod
    def build(cls, *edits, flags=()):
        folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, folder)
        for name in "include", "src":
            shutil.copytree(OLD_SOURCE / name, folder / name)
        for name, before, after in edits:
            text = (folder / name).read_text()
            assert text.count(before) == 1, f"{name} has {before!r} {text.count(before)} times"
            (folder / name).write_text(text.replace(before, after))
        run(CC, "-g", "-shared", "-fPIC", "-fvisibility=hidden", "-Iinclude", "-Isrc",
            "-Wl,-soname,libsdbshard.so.0", *flags, *FILES, "-o", "library.so", cwd=folder)
        return folder / "library.so"

    def assert_accepted(self, *edits):
        self.assertEqual(breaking_changes(self.original, self.build(*edits)), "")

    def assert_refused(self, culprit, *edits, flags=()):
        self.assertIn(culprit, breaking_changes(self.original, self.build(*edits, flags=flags)))

    def test_a_new_function_is_accepted(self):
        start = "sdbs_status sdbs_table_locate("
        self.assert_accepted((FILES[0], start, "SDBS_API void sdbs_added(void) {}\n" + start))

    def test_a_new_status_is_accepted(self):
        self.assert_accepted((ERROR_H, "SDBS_DONE = 1,", "SDBS_DONE = 1, SDBS_ADDED = 2,"))

    def test_an_option_at_the_end_is_accepted(self):
        self.assert_accepted(APPENDED_OPTION)

    def test_a_result_that_is_handed_out_singly_may_grow_only_at_its_end(self):
        self.assert_accepted((ADMIN_H, "} sdbs_shard_info;", "int added; } sdbs_shard_info;"))
        self.assert_refused("added", (ADMIN_H, "uint64_t items;", "long added; uint64_t items;"))

    def test_a_change_to_an_opaque_struct_is_accepted(self):
        start = "struct sdbs_table {"
        self.assert_accepted(("src/table/table.h", start, start + "char added[64];"))

    def test_a_removed_function_is_refused(self):
        declaration = "sdbs_status sdbs_table_locate("
        self.assert_refused("sdbs_table_locate", (TABLE_H, "SDBS_API " + declaration, declaration))

    def test_a_changed_parameter_is_refused(self):
        start = "sdbs_table_insert_numbered(sdbs_id *out, sdbs_table *table, "
        self.assert_refused("sdbs_table_insert_numbered",
                            *((name, start + "uint64_t", start + "uint32_t")
                              for name in (TABLE_H, FILES[0])))

    def test_a_renumbered_status_is_refused(self):
        self.assert_refused("SDBS_ERR_BUSY", (ERROR_H, "BUSY = -52", "BUSY = -99"))

    def test_an_option_in_the_middle_is_refused(self):
        self.assert_refused("added", (TABLE_H, "bool own_ids;", "bool own_ids; bool added;"))

    def test_a_changed_option_is_refused_beside_one_at_the_end(self):
        self.assert_refused("lease_ms", APPENDED_OPTION,
                            (TABLE_H, "uint32_t lease_ms;", "float lease_ms;"))

    def test_a_renamed_option_is_refused(self):
        self.assert_refused("own_ids", (TABLE_H, "bool own_ids;", "bool renamed;"),
                            flags=["-Down_ids=renamed"])

    def test_a_field_at_the_end_of_a_struct_with_no_size_is_refused(self):
        self.assert_refused("sdbs_place", (TABLE_H, "} sdbs_place;", "int added; } sdbs_place;"))

    def test_another_soname_is_refused(self):
        self.assert_refused("SONAME", flags=["-Wl,-soname,libsdbshard.so.1"])

    def test_a_library_without_debug_information_is_refused(self):
        with self.assertRaisesRegex(AssertionError, "no debug information"):
            breaking_changes(self.original, self.build(flags=["-g0"]))


if __name__ == "__main__":
    skip_without_history()
    unittest.main()
