"""A plain compiler command links an installed copy with the flags from pkg-config."""

import shlex
import unittest

from project import CC, VERSION, run
from user_case import UserCase, library_folder, our_shared_libraries


class PkgConfig(UserCase):
    def setUp(self):
        super().setUp()
        self.lib = library_folder(self.install())
        self.env = {"PKG_CONFIG_PATH": str(self.lib / "pkgconfig")}

    def compile(self, source, *arguments):
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", *arguments, env=self.env))
        program = self.folder / "program"
        run(CC, self.consumer / source, *flags, "-o", program)
        return program

    def test_versions(self):
        for name in "sdbshard", "sdbshard-static", "sdbshard-mock", "sdbshard-mock-static":
            self.assertEqual(run("pkg-config", "--modversion", name, env=self.env), VERSION + "\n")

    def test_shared_libraries_need_no_other_package(self):
        self.env["PKG_CONFIG_LIBDIR"] = str(self.folder)
        client = self.compile("client.c", "sdbshard")
        self.assertEqual(our_shared_libraries(client), ["libsdbshard.so.0"])
        self.assert_client_works(client, LD_LIBRARY_PATH=str(self.lib))
        self.assert_mock_works(self.compile("with_mock.c", "sdbshard", "sdbshard-mock"),
                               LD_LIBRARY_PATH=str(self.lib))

    def test_static_libraries(self):
        client = self.compile("client.c", "sdbshard-static")
        self.assertEqual(our_shared_libraries(client), [])
        self.assert_client_works(client)
        with_mock = self.compile("with_mock.c", "sdbshard-static", "sdbshard-mock-static")
        self.assertEqual(our_shared_libraries(with_mock), [])
        self.assert_mock_works(with_mock)

    def test_the_static_flag_where_there_are_only_archives(self):
        for path in list(self.lib.glob("*.so*")):
            path.unlink()
        self.assert_client_works(self.compile("client.c", "--static", "sdbshard"))
        self.assert_mock_works(self.compile("with_mock.c", "--static", "sdbshard", "sdbshard-mock"))


if __name__ == "__main__":
    unittest.main()
