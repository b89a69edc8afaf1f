"""The C in the README and under docs/ compiles, and the README's program does what it says."""

import re
import unittest

from mock_process import MockProcess
from project import BUILD, CC, INCLUDE_FLAGS, SOURCE, run
from user_case import UserCase

README = SOURCE / "README.md"
CONTEXT = SOURCE / "tests/packaging/doc_context.h"
FLAGS = ("-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Wno-unused",
         "-Wno-unused-parameter", "-Wno-missing-field-initializers", *INCLUDE_FLAGS)

# What cannot be inside a function: an #include, or another function.
FILE_LEVEL = re.compile(r"^#include.*\n|^\w[^;{}=]*\)\n\{\n(?:.*\n)*?\}\n", re.M)


def blocks(page):
    """Yields each block of C with the number of its first line."""
    text = page.read_text(encoding="utf-8")
    for match in re.finditer(r"^```c\n(.*?)^```$", text, re.M | re.S):
        yield text.count("\n", 0, match.start(1)) + 1, match.group(1)


def is_program(code):
    return "int main(" in code


def translation_unit(page, line, code):
    """A program stays as it is, and a fragment's statements go into a function."""
    origin = f'#line {line} "{page}"\n'
    if is_program(code):
        return origin + code
    # Blank lines stand in for what is moved, so that errors give the page's line numbers.
    outside = "".join(origin + "\n" * code.count("\n", 0, match.start()) + match.group()
                      for match in FILE_LEVEL.finditer(code))
    inside = FILE_LEVEL.sub(lambda match: "\n" * match.group().count("\n"), code)
    return (f'#include "{CONTEXT}"\n{outside}'
            f"int fragment(void)\n{{\n{origin}{inside}return 0;\n}}\n")


class Docs(UserCase):
    def test_all_the_c_compiles(self):
        sources = []
        for page in (README, *SOURCE.glob("docs/*.md")):
            for line, code in blocks(page):
                sources.append(self.folder / f"{page.stem}_{line}.c")
                sources[-1].write_text(translation_unit(page, line, code), encoding="utf-8")
        self.assertGreater(len(sources), 5)
        try:
            run(CC, *FLAGS, "-fsyntax-only", *sources)
        except AssertionError as error:
            raise AssertionError(f"{error}\nIf a fragment takes a variable for granted, declare it "
                                 "in tests/packaging/doc_context.h.") from None

    def test_the_readme_program_builds_and_runs_as_shown(self):
        text = README.read_text(encoding="utf-8")
        command = re.search(r"^cc hello\.c(?:.*\\\n)*.*", text, re.M)
        output = re.search(r"^\./hello +# (.*\n)", text, re.M)
        self.assertTrue(command and output, "the README lacks `cc hello.c` or `./hello # OUTPUT`")
        program = next(code for _, code in blocks(README) if is_program(code))
        (self.folder / "hello.c").write_text(program, encoding="utf-8")
        (self.folder / "include").symlink_to(SOURCE / "include")
        (self.folder / "build").symlink_to(BUILD)

        run("sh", "-c", command.group(), cwd=self.folder)
        with MockProcess() as mock:
            self.assertEqual(
                run("./hello", cwd=self.folder, env={"AWS_ENDPOINT_URL_SIMPLEDB": mock.url}),
                output.group(1))

    def test_installing_leaves_the_folder_of_the_run_script_alone(self):
        """CMake would keep SDBS_BUILD_TESTS=OFF there, and ./run test would find no tests."""
        text = (SOURCE / "docs/install.md").read_text(encoding="utf-8")
        self.assertEqual(set(re.findall(r"(?:cmake (?:-B|--build|--install)|\(cd) (\S+)", text)),
                         {"build-install", "build-deb"})


if __name__ == "__main__":
    unittest.main()
