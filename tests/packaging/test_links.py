"""Every relative link in the README and under docs/ leads to a file, and to a heading in it."""

import re
import unittest

from project import SOURCE
from user_case import UserCase

README = SOURCE / "README.md"
PAGES = sorted(SOURCE.glob("docs/*.md"))


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them: a heading that is repeated gets -1, -2 and so on."""
    seen = []
    for heading in re.findall(r"^#+ (.*)", prose(page), re.M):
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen.count(anchor)}" if anchor in seen else anchor
        seen.append(anchor)


def links(page):
    return re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def broken_links(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page.name}: {link}"


class Links(UserCase):
    maxDiff = None

    def test_every_link_resolves(self):
        self.assertEqual([link for page in (README, *PAGES) for link in broken_links(page)], [])

    def test_the_readme_lists_every_page(self):
        self.assertEqual({f"docs/{page.name}" for page in PAGES} - set(links(README)), set())

    def test_a_broken_link_is_found(self):
        page = self.folder / "a.md"
        page.write_text("# Long `in` lists\n## Cost\n## Cost\n```sh\n# comment\n```\n"
                        "[a](#long-in-lists) [b](a.md#cost-1) [c](https://example.com/x)\n"
                        "[d](b.md) [e](#comment) [`f`](a.md#costs)\n")
        self.assertEqual(list(broken_links(page)),
                         ["a.md: b.md", "a.md: #comment", "a.md: a.md#costs"])


if __name__ == "__main__":
    unittest.main()
