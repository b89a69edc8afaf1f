"""Runs a folder of the old release's tests, case by case, against today's build."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, NamedTuple

from exceptions import USES_INTERNALS, WRONG_RESULT
from old_release import OLD, OLD_SOURCE, SKIPPED
from project import PATIENCE_S, run
from release import CURRENT

EXAMPLES = "users", "pictures", "libuv"


class Result(NamedTuple):
    case: str
    passed: bool
    output: str


def name_of(file: Path, case: str) -> str:
    return f"{file.parent.name}/{file.name}:{case}"


class OldSuite(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self.environment = {**os.environ, "SDBS_BIN_DIR": str(self.scratch),
                            "LD_LIBRARY_PATH": str(CURRENT.libraries),
                            "PYTHONPATH": str(OLD_SOURCE / "tests/support")}
        # The tool and the mock are under test. The examples stand for a user's old programs.
        examples = [path for name in EXAMPLES if (path := OLD.programs / name).exists()]
        for example in examples:
            self.assert_loads_current_libraries(example)
        for program in CURRENT.tool, CURRENT.programs / "sdbshard-mock", *examples:
            (self.scratch / program.name).symlink_to(program)

    def assert_loads_current_libraries(self, program: Path) -> None:
        loaded = dict(re.findall(r"(libsdbshard\S*) => (.*?)(?: \(0x\w+\))?$",
                                 run("ldd", program, env=self.environment), re.M))
        self.assertIn("libsdbshard.so.0", loaded, program)
        self.assertEqual(loaded, {name: str(CURRENT.libraries / name) for name in loaded}, program)
        self.assertNotRegex(run("nm", "--defined-only", program), r" [Tt] sdbs_", program)

    def assert_passes(self, folder: str) -> None:
        files = sorted((OLD_SOURCE / "tests" / folder).glob("test_*"))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = [result for results in pool.map(self._run_file, files) for result in results]
        left_out = [case for case in USES_INTERNALS if case.startswith(f"{folder}/")]
        wrong = [case for case in WRONG_RESULT if case.startswith(f"{folder}/")]
        print(f"{sum(result.passed for result in results)} of {len(results)} cases passed",
              *(f"must fail: {case}: {WRONG_RESULT[case]}" for case in wrong),
              *(f"not run: {case}: {USES_INTERNALS[case]}" for case in left_out),
              sep="\n", flush=True)

        self.assertTrue(results, f"the old release has no tests in {folder}")
        self.assertLessEqual(set(wrong), {result.case for result in results})
        for result in results:
            with self.subTest(result.case):
                if result.case in wrong:
                    self.assertFalse(result.passed, "it passes: take it out of exceptions.py")
                elif not result.passed:
                    self.fail(result.output)

    def _run_file(self, file: Path) -> list[Result]:
        return list(self._run_c(file) if file.suffix == ".c" else self._run_python(file))

    def _run_c(self, file: Path) -> Iterator[Result]:
        program = OLD.helpers / file.stem.replace("test_", f"test_{file.parent.name}_", 1)
        self.assert_loads_current_libraries(program)
        cases = re.findall(r"^ +\w*CASE\((\w+)\),$", file.read_text(), re.M)
        self.assertTrue(cases, f"{file} has no cases")
        for case in cases:
            if name_of(file, case) not in USES_INTERNALS:
                status, output = self._execute(program, SDBS_TEST_CASE=case)
                yield Result(name_of(file, case), status == 0 and f" OK ] {case}\n" in output,
                             output)

    def _run_python(self, file: Path) -> Iterator[Result]:
        report = self.scratch / f"{file.stem}.json"
        status, output = self._execute(Path(sys.executable),
                                       Path(__file__).with_name("report_cases.py"), file, report)
        if status == SKIPPED:
            print(f"{file.name}: {output}", flush=True)
            return
        self.assertEqual(status, 0, f"{file}:\n{output}")
        cases = json.loads(report.read_text())
        self.assertTrue(cases, f"{file} has no cases")
        for case, (passed, problems) in cases.items():
            yield Result(name_of(file, case), passed, problems)

    def _execute(self, *command: Path, **variables: str) -> tuple[int, str]:
        done = subprocess.run(command, env={**self.environment, **variables}, timeout=PATIENCE_S,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, encoding="utf-8", errors="replace")
        return done.returncode, done.stdout
