"""A CMake project fetches the source with git and builds it as a part of itself."""

import shutil
import unittest

from project import CMAKE, SOURCE, run
from user_case import UserCase, our_shared_libraries

# A repository of these, unlike a clone, has the changes that are not yet committed.
NEEDED_FOLDERS = "cmake", "gateway", "include", "mock-server", "server", "src"


class FetchContent(UserCase):
    def setUp(self):
        super().setUp()
        repository = self.folder / "repository"
        for name in NEEDED_FOLDERS:
            shutil.copytree(SOURCE / name, repository / name)
        shutil.copy(SOURCE / "CMakeLists.txt", repository)
        git = "git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"
        for command in ("init", "-b", "main"), ("add", "."), ("commit", "-m", "Add the source"):
            run(*git, *command, env={"GIT_CONFIG_GLOBAL": "/dev/null"})
        self.fetch = f"-DREPOSITORY={repository.as_uri()}"

    def test_by_default_only_the_static_library_is_built(self):
        build = self.build(self.consumer, self.fetch)
        self.assert_client_works(build / "client")
        self.assertEqual([path.name for path in build.rglob("libsdbshard*")], ["libsdbshard.a"])
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())
        run(CMAKE, "--install", build, "--prefix", self.folder / "prefix")
        self.assertFalse((self.folder / "prefix").exists())

    def test_shared_libraries_and_the_three_programs(self):
        build = self.build(self.consumer, self.fetch, "-DBUILD_SHARED_LIBS=ON",
                           "-DSDBS_BUILD_GATEWAY=ON", "-DSDBS_BUILD_TOOL=ON",
                           "-DCOMPONENTS=static;mock;mock_static")
        self.assertEqual(our_shared_libraries(build / "with_mock"),
                         ["libsdbshard-mock.so.0", "libsdbshard.so.0"])
        self.assertEqual(our_shared_libraries(build / "with_mock_static"), [])
        self.assert_mock_works(build / "with_mock")
        self.assert_mock_works(build / "with_mock_static")
        self.assert_gateway_works(build / "_deps/sdbshard-build/bin")


if __name__ == "__main__":
    unittest.main()
