"""The commands of the tutorial and of the guide to migrating work as typed, and print as shown."""

import os
import unittest

from project import BUILD, SOURCE
from transcript import follow
from user_case import UserCase


class Guides(UserCase):
    def follow(self, name):
        """The reader starts at the top of a checkout that has been built."""
        for folder in "include", "examples":
            (self.folder / folder).symlink_to(SOURCE / folder)
        (self.folder / "build").symlink_to(BUILD)
        page = (SOURCE / "docs" / name).read_text(encoding="utf-8")
        self.assertNotIn("```sh", page, "only the commands of a console block are run")
        steps = follow(page, self.folder)
        self.assertEqual(sum(not step.command.startswith("printf %s ") for step in steps),
                         page.count("\n$ "))
        self.assertGreater(len(steps), 15)

    def test_the_tutorial(self):
        self.follow("tutorial.md")

    def test_the_guide_to_migrating(self):
        self.follow("no-downtime.md")


class Transcripts(UserCase):
    def follow(self, commands):
        return follow(f"```console\n{commands}\n```\n", self.folder)

    def test_a_page_that_is_wrong_fails(self):
        for commands in ("$ echo one\ntwo", "$ echo one", "$ true\none", "$ seq 3\n1\n...\n4",
                         "$ echo warning >&2", "$ false", "$ false\n$ echo $?\n0",
                         "$ true\n$ false", "echo one"):
            with self.subTest(commands), self.assertRaisesRegex(AssertionError, r"^line \d"):
                self.follow(commands)

    def test_a_page_that_is_right_passes(self):
        steps = self.follow("$ n=4\n$ seq \\\n    $n\n1\n...\n4\n$ false\n$ echo $?\n1")
        self.assertEqual([step.line for step in steps], [2, 3, 8, 9])

    def test_the_shell_has_none_of_our_aws_settings(self):
        self.assertIn("AWS_ACCESS_KEY_ID", os.environ)
        self.follow("$ env | grep ^AWS_\nAWS_EC2_METADATA_DISABLED=true")


if __name__ == "__main__":
    unittest.main()
