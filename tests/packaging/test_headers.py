"""Each public header stands alone, in C and in C++."""

import os
import unittest

from project import BUILD, CC, HEADERS, INCLUDE_FLAGS, SYMBOL_LIST, run
from user_case import UserCase

CXX = os.environ.get("CXX", "c++")
FLAGS = "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-Werror", *INCLUDE_FLAGS


def include(header):
    return f"#include <sdbshard/{header.name}>\n"


class Headers(UserCase):
    def compile_each(self, compiler, standard, suffix):
        sources = [self.folder / (header.stem + suffix) for header in HEADERS]
        for source, header in zip(sources, HEADERS):
            source.write_text(2 * include(header) + "extern int not_empty;\n")
        run(compiler, standard, *FLAGS, "-fsyntax-only", *sources)

    def test_each_alone_as_c(self):
        self.compile_each(CC, "-std=c11", ".c")

    def test_each_alone_as_cxx(self):
        self.compile_each(CXX, "-std=c++11", ".cpp")

    def test_cxx_links_every_function_through_two_headers(self):
        uses = "".join(f"    use(&{name});\n" for name in SYMBOL_LIST.read_text().split())
        source = self.folder / "all.cpp"
        source.write_text(
            "#include <sdbshard/mock.h>\n#include <sdbshard/sdbshard.h>\n"
            "template <class T> void use(T *function) { T *volatile p = function; (void)p; }\n"
            f"int main()\n{{\n{uses}}}\n")
        run(CXX, *FLAGS, source, f"-L{BUILD}/lib", "-lsdbshard", "-lsdbshard-mock",
            "-o", self.folder / "all")


if __name__ == "__main__":
    unittest.main()
