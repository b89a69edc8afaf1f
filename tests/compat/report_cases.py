"""Runs a Python test file as a script, and writes each case's result: report_cases.py FILE JSON"""

import json
import runpy
import sys
import unittest
from pathlib import Path
from typing import Any
from unittest.mock import patch


def cases_of(suite: Any) -> list[unittest.TestCase]:
    if isinstance(suite, unittest.TestCase):
        return [suite]
    return [case for part in suite for case in cases_of(part)]


def report_cases() -> None:
    """Stands in for unittest.main(), whose exit status speaks only of the whole file."""
    report = {}
    for case in cases_of(unittest.defaultTestLoader.loadTestsFromModule(sys.modules["__main__"])):
        result = unittest.TestResult()
        unittest.TestSuite([case]).run(result)
        problems = [text for _, text in result.errors + result.failures + result.skipped]
        report[case.id().removeprefix("__main__.")] = (not problems, "\n".join(problems))
    REPORT.write_text(json.dumps(report))


if __name__ == "__main__":
    SCRIPT, REPORT = map(Path, sys.argv[1:])
    sys.path[0] = str(SCRIPT.parent)
    with patch("unittest.main", report_cases):
        runpy.run_path(str(SCRIPT), run_name="__main__")
