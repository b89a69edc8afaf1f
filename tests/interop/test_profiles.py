"""Compares the library's reading of AWS files and variables with botocore's.

Neither side sends a request: botocore makes no client, and has only its local providers.
"""

import itertools
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import botocore.exceptions  # type: ignore[import]
import botocore.session  # type: ignore[import]

from mock_process import MockProcess

BIN = Path(os.environ["SDBS_BIN_DIR"])
PLAIN_METHODS = ("env", "shared-credentials-file", "config-file", "custom-process")
FAULTS = {
    botocore.exceptions.ProfileNotFound: "there is no AWS profile",
    botocore.exceptions.ConfigParseError: ", line ",
    botocore.exceptions.PartialCredentialsError: " without ",
}


def keys(name):
    return f"aws_access_key_id = {name}-id\naws_secret_access_key = {name}/se+cret=\n"


REGIONS = "[default]\nregion = us-west-1\n[profile p]\nregion = eu-west-1\n"
BOTH = f"[default]\n{keys('d')}[p]\n{keys('p')}"
PROCESS = ("""credential_process = echo '{"Version": 1, "AccessKeyId": "a", """
           """"SecretAccessKey": "b"}'\n""")

# Each is the config file, then the credentials file.
FILES = {
    "none": (None, None),
    "usual": (REGIONS + "ca_bundle = /a b.pem\nmax_attempts = 4\n", BOTH),
    "config alone": (REGIONS + keys("c") + "aws_session_token = c\n", None),
    "no mixing": (REGIONS + keys("c") + "aws_session_token = c\n", BOTH),
    "overrides": (REGIONS + "max_attempts = 4\n", BOTH + "region = sa-east-1\nmax_attempts = 2\n"),
    "two tokens": (REGIONS, BOTH + "aws_session_token = new\naws_security_token = old\n"),
    "split keys": (REGIONS + "aws_secret_access_key = s\n", "[p]\naws_access_key_id = k\n"),
    "stray secret": (REGIONS + keys("c"), "[p]\naws_secret_access_key = s\n"),
    "wrong headers": (f"[p]\nregion = us-west-1\n{keys('c')}", f"[profile p]\n{keys('p')}"),
    "two defaults": ("[profile default]\nmax_attempts = 3\n" + REGIONS, BOTH),
    "later default": (REGIONS + "[profile default]\nregion = sa-east-1\n", BOTH),
    "quoted": ('[profile  "p" ] ; note\nREGION:eu-west-1\n', BOTH),
    "windows": (("# note\n" + REGIONS).replace("\n", "\r\n"), BOTH.replace("\n", " \r\n")),
    "nested": (REGIONS + "s3 =\n  region = sa-east-1\n\n  max_attempts = 9\nca_bundle = c\n", BOTH),
    "run-on": (REGIONS + "output = json\n  max_attempts = 9\n", BOTH),
    "indented": (REGIONS, BOTH.replace("aws_", "    aws_")),
    "no header": ("region = us-west-1\n", BOTH),
    "no value": (REGIONS, BOTH + "word\n"),
    "bad nesting": (REGIONS + "s3 =\n  word\n", BOTH),
    "repeated key": (REGIONS + "Region = sa-east-1\n", BOTH),
    "repeated section": (REGIONS, BOTH + "[p]\n"),
    "role": (REGIONS + "role_arn = arn:aws:iam::1:role/r\nsource_profile = default\n", BOTH),
    "sso": (REGIONS + "sso_start_url = http://127.0.0.1:1\nsso_region = us-east-1\n"
            "sso_account_id = 1\nsso_role_name = r\n", BOTH),
    "process outranked": (REGIONS + PROCESS, BOTH),
    "quoting": (REGIONS + r"""credential_process = printf '{"Version":1,"AccessKeyId":"%s",'\"Sec"""
                r"""retAccessKey'":"%s","SessionToken":"%s"}' "$HOME *"~ a\ b'|' "" """ + "\n",
                None),
    "process": (REGIONS + PROCESS + keys("c"), None),
}
ENV_KEYS = {"AWS_ACCESS_KEY_ID": "env-id", "AWS_SECRET_ACCESS_KEY": "env-secret"}
ENVIRONMENTS = [
    {},
    {"AWS_PROFILE": "p", "AWS_SESSION_TOKEN": "stray"},
    {"AWS_PROFILE": "absent", "AWS_DEFAULT_PROFILE": "p"},
    {"AWS_PROFILE": "absent", **ENV_KEYS},
    {"AWS_PROFILE": "p", "AWS_SESSION_TOKEN": "new", "AWS_SECURITY_TOKEN": "old", **ENV_KEYS},
    {"AWS_ACCESS_KEY_ID": "env-id", "AWS_DEFAULT_REGION": "us-west-2"},
    {"AWS_DEFAULT_REGION": "us-west-2", "AWS_CA_BUNDLE": "env.pem", "AWS_MAX_ATTEMPTS": "7"},
    {"AWS_CONFIG_FILE": "~/.aws/credentials", "AWS_SHARED_CREDENTIALS_FILE": "~/.aws/config"},
]


def resolve_with_botocore(profile):
    """The probe's line, or "error: " and a phrase from its message."""
    session = botocore.session.Session(profile=profile)
    try:
        session.get_scoped_config()
        region = session.get_config_variable("region")
        if not region:
            return "error: neither an endpoint nor a region"
        resolver = session.get_component("credential_provider")
        for provider in ("iam-role", "container-role", "boto-config", "ec2-credentials-file"):
            resolver.remove(provider)
        found = resolver.load_credentials()
    except tuple(FAULTS) as fault:
        return "error: " + FAULTS[type(fault)]
    if not found:
        return "error: no AWS keys"
    if found.method not in PLAIN_METHODS:  # reading such keys would fetch them
        return "error: not supported"
    return "|".join([found.access_key, found.secret_key, found.token or "",
                     f"sdb.{region}.amazonaws.com", session.get_config_variable("ca_bundle") or "",
                     str(session.get_config_variable("max_attempts") or 0)])


class Profiles(unittest.TestCase):
    def setUp(self):
        home = tempfile.TemporaryDirectory()
        self.addCleanup(home.cleanup)
        self.folder = Path(home.name) / ".aws"
        self.folder.mkdir()
        self.env = {"HOME": home.name, "PATH": os.defpath, "AWS_EC2_METADATA_DISABLED": "true"}

    def write(self, *texts):
        for name, text in zip(("config", "credentials"), texts):
            (self.folder / name).unlink(missing_ok=True)
            if text is not None:
                (self.folder / name).write_bytes(text.encode())

    def compare(self, env, profile):
        with mock.patch.dict(os.environ, env, clear=True):
            wanted = resolve_with_botocore(profile)
        command = [BIN.parent / "tests" / "profile_probe", *([profile] if profile else [])]
        got = subprocess.check_output(command, env=env, text=True, timeout=60).strip()
        if wanted.startswith("error: "):
            self.assertIn(wanted[len("error: "):], got)
        else:
            self.assertEqual(got, wanted)

    def test_both_resolve_alike(self):
        for name, texts in FILES.items():
            self.write(*texts)
            for variables, profile in itertools.product(ENVIRONMENTS, (None, "p")):
                with self.subTest(files=name, variables=variables, profile=profile):
                    self.compare({**self.env, **variables}, profile)

    def test_the_tools_flag_outranks_keys_in_the_environment(self):
        with MockProcess("--credentials", "p-id:p/se+cret=") as server:
            self.write(f"[profile p]\nendpoint_url = {server.url}\n", BOTH)
            subprocess.run([BIN / "sdbshard", "--profile", "p", "tables"],
                           env={**self.env, **ENV_KEYS}, check=True, timeout=60)


if __name__ == "__main__":
    unittest.main()
