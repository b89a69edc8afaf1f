"""Runs the real tool against the real mock server."""

import contextlib
import json
import os
import pty
import subprocess
import tempfile
import threading
import tty
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mock_process import MockProcess

TOOL = str(Path(os.environ["SDBS_BIN_DIR"]) / "sdbshard")
SAMPLES = Path(__file__).resolve().parent / "samples"
KEY = "tool-key"
SECRET = "tool-secret-that-is-never-shown"
SHORT_LEASE = ("--lease-ms", "2000", "--margin-ms", "100")
DEADLINE = 120
PADDING = "padding"


def is_inherited(name):
    return not name.startswith("AWS_") and not name.lower().endswith("_proxy")


class SideBySide(unittest.TestSuite):
    """Runs all its tests at once, each on a thread with a result of its own."""

    def run(self, result, debug=False):
        with ThreadPoolExecutor(self.countTestCases() or 1) as threads:
            for outcome in threads.map(lambda test: test.run(unittest.TestResult()), self):
                result.testsRun += outcome.testsRun
                for name in "errors", "failures", "skipped", "unexpectedSuccesses":
                    getattr(result, name).extend(getattr(outcome, name))
        return result


def side_by_side(loader, suites, pattern):
    """The `load_tests` of a module whose tests share nothing, and mostly wait for leases."""
    return SideBySide(test for suite in suites for test in suite)


class Mock(MockProcess):
    """boto3 cannot make clients on several threads at once."""

    lock = threading.Lock()

    def boto3_client(self, *args, **options):
        with self.lock:
            return super().boto3_client(*args, **options)


class ToolCase(unittest.TestCase):
    """Has no server: the tool gets neither an endpoint nor keys."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.env = {name: value for name, value in os.environ.items() if is_inherited(name)}
        self.env.update(HOME=folder.name, AWS_EC2_METADATA_DISABLED="true")

    def run_tool(self, *args, stdin=b"", stdout=subprocess.PIPE, stderr=subprocess.PIPE, code=0,
                 closed=None):
        """Returns stdout and stderr as text, having checked the exit code and for secrets."""
        shell = [] if closed is None else ["sh", "-c", f'exec "$@" {closed}>&-', "sh"]
        done = subprocess.run([*shell, TOOL, *args],
                              input=stdin, stdout=stdout, stderr=stderr,
                              env=self.env, cwd=self.folder, timeout=DEADLINE)
        out, err = (done.stdout or b"").decode(), (done.stderr or b"").decode()
        self.assertEqual(done.returncode, code, err)
        for name in ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
            self.assertNotIn(self.env.get(name, SECRET), out + err)
        for sanitizer_report in ("Sanitizer", "runtime error:"):  # these exit with 1 too
            self.assertNotIn(sanitizer_report, err)
        return out, err

    def tool(self, *args, **options):
        return self.run_tool(*args, **options)[0]

    def lines(self, *args, **options):
        return self.tool(*args, **options).split("\n")[:-1]

    def fails(self, args, *phrases, code=1, **options):
        """Checks that the tool prints no result and that its complaint has every phrase."""
        out, err = self.run_tool(*args, code=code, **options)
        self.assertEqual(out, "")
        self.assertTrue(err.startswith("sdbshard: "), err)
        for phrase in phrases:
            self.assertIn(phrase, err)
        return err

    def start(self, *args):
        """Starts the tool with a pipe on each stream."""
        process = subprocess.Popen([TOOL, *args], env=self.env, cwd=self.folder,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE)
        watchdog = threading.Timer(DEADLINE, process.kill)
        watchdog.start()
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.addCleanup(watchdog.cancel)
        return process

    def on_terminal(self, *args, stream="stdout"):
        """Returns what the tool writes to a terminal, which must fit the terminal's buffer."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        tty.setraw(terminal)
        with open(terminal, "wb") as file:
            self.run_tool(*args, **{stream: file})
        shown = b""
        with contextlib.suppress(OSError):  # how Linux ends a closed terminal
            while chunk := os.read(screen, 4096):
                shown += chunk
        return shown.decode()

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name


class ServerCase(ToolCase):
    """Gives each test a mock server of its own."""

    domain_bytes = 10**10
    max_domains = 250

    def setUp(self):
        super().setUp()
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.mock = stack.enter_context(Mock(
            "--credentials", "test:test", "--credentials", f"{KEY}:{SECRET}",
            "--domain-bytes", str(self.domain_bytes), "--max-domains", str(self.max_domains)))
        self.env.update(AWS_ENDPOINT_URL=self.mock.url, AWS_ACCESS_KEY_ID=KEY,
                        AWS_SECRET_ACCESS_KEY=SECRET)

    def fill_domain(self, domain):
        """Takes up every byte left with one item, which items() leaves out."""
        sdb = self.mock.boto3_client()
        sizes = sdb.domain_metadata(DomainName=domain)
        used = sum(size for name, size in sizes.items() if name.endswith("SizeBytes"))
        room = self.domain_bytes - used - 2 * len(PADDING)
        values = [str(at).ljust(1000, "x")[:room - at] for at in range(0, room, 1000)]
        sdb.put_attributes(DomainName=domain, ItemName=PADDING,
                           Attributes=[{"Name": PADDING, "Value": value} for value in values])

    @contextlib.contextmanager
    def fault(self, kind, domain, **fields):
        """Every request for the domain meets a fault. Yields flags that make the tool give up."""
        self.mock.control("POST", "script",
                          {"kind": kind, "domain": domain, "times": 10**9, **fields})
        yield "--timeout-ms", "1000"
        self.mock.control("DELETE", "script")

    def create(self, table, *flags):
        self.tool("create", table, *SHORT_LEASE, *flags)

    def insert(self, table, *args):
        (item_id,) = self.lines("insert", table, *args)
        return item_id

    def get(self, table, item_id, *names):
        return json.loads(self.tool("get", table, item_id, *names))["attributes"]

    def status(self, table):
        return json.loads(self.tool("status", table))

    def items(self, table):
        """Every item's attributes, by ID."""
        items = [json.loads(line) for line in self.lines("export", table)]
        by_id = {item["id"]: item["attributes"] for item in items}
        self.assertEqual(len(by_id), len(items))
        by_id.pop(PADDING, None)
        return by_id

    def imported(self, table, name, content, *flags):
        """Imports a file, and returns each row's stored attributes in row order."""
        ids = self.lines("import", table, self.write(name, content), "--print-ids", *flags)
        items = self.items(table)
        return [items[item_id] for item_id in ids]
