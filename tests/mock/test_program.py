"""The executable's flags, exit statuses and signals."""

import signal
import subprocess
import tempfile
import unittest

from mock_process import PATIENCE_S, MockProcess, mock_executable


def run(*flags):
    return subprocess.run([mock_executable(), *flags], capture_output=True, text=True,
                          timeout=PATIENCE_S)


class Program(unittest.TestCase):
    def fails(self, flags, status, complaint):
        result = run(*flags)
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertIn(complaint, result.stderr)
        self.assertNotIn("Sanitizer", result.stderr)
        return result.stderr

    def test_help(self):
        result = run("--help")
        self.assertEqual(result.returncode, 0)
        for part in "--port N", "--tls-key FILE", "(default 250)", "Example":
            self.assertIn(part, result.stdout)

    def test_usage_errors(self):
        for flags, complaint in [
            ("8080", "expected a flag"),
            ("--colour red", "no setting 'colour'"),
            ("--port", "port needs a value"),
            ("--port --seed 1", "port needs a value"),
            ("--port=", "from 0 to 65535"),
            ("--port 65536", "from 0 to 65535"),
            ("--domain-bytes 1k", "not '1k'"),
            ("--max-domains 99999999999999999999", "max-domains must be"),
            ("--seed -1", "seed must be"),
            ("--fault 404=1", "drop-request"),
            ("--fault 500", "KIND=PROBABILITY"),
            ("--fault 500=1.5", "from 0 to 1"),
            ("--fault 500=nan", "from 0 to 1"),
            ("--credentials key", "KEY:SECRET"),
            ("--tls-cert /nonexistent/cert.pem", "cannot open"),
            ("--tls-key /dev/null", "not a PEM file"),
        ]:
            self.fails(flags.split(), 2, complaint)

    def test_a_complaint_does_not_repeat_a_secret(self):
        self.assertNotIn("hunter2", self.fails(["--credentials", ":hunter2"], 2, "KEY:SECRET"))

    def test_unusable_certificates(self):
        with tempfile.NamedTemporaryFile("w") as pem:
            print("-----BEGIN CERTIFICATE-----", file=pem, flush=True)
            self.fails(["--tls-cert", pem.name], 2, "together")
            self.fails(["--tls-cert", pem.name, "--tls-key", pem.name], 1, "certificate")

    def test_port_in_use(self):
        with MockProcess() as mock:
            self.assertRegex(mock.url, r"\Ahttp://127\.0\.0\.1:\d+\Z")
            self.fails(["--port", mock.url.rsplit(":", 1)[1]], 1, "in use")

    def test_sigint_is_a_clean_exit(self):
        with MockProcess() as mock:
            mock.process.send_signal(signal.SIGINT)
            self.assertEqual(mock.process.wait(PATIENCE_S), 0)


if __name__ == "__main__":
    unittest.main()
