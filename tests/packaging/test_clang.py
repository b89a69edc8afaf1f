"""Everything builds with clang without a warning, and works."""

import unittest
from pathlib import Path

from project import CMAKE, SOURCE, run
from user_case import UserCase


class Clang(UserCase):
    def test_build(self):
        build = self.build(SOURCE, "-DCMAKE_C_COMPILER=clang", "-DSDBS_WERROR=ON")
        run(Path(CMAKE).with_name("ctest"), "--output-on-failure", "--no-tests=error",
            "-R", r"^(unit\..*|mock\.example|packaging\.(symbols|headers|docs))$",
            cwd=build, env={"CXX": "clang++"})


if __name__ == "__main__":
    unittest.main()
