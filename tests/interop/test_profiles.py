"""Compares the library's reading of AWS files and variables with botocore's.

Neither side sends a request: botocore makes no client, and has only its local providers.
No file here names a role; test_roles.py compares those.
"""

import itertools
import os
import random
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
    "sso": (REGIONS + "sso_start_url = http://127.0.0.1:1\nsso_region = us-east-1\n"
            "sso_account_id = 1\nsso_role_name = r\n", BOTH),
    "process outranked": (REGIONS + PROCESS, BOTH),
    "quoting": (REGIONS + r"""credential_process = printf '{"Version":1,"AccessKeyId":"%s",'\"Sec"""
                r"""retAccessKey'":"%s","SessionToken":"%s"}' "$HOME *"~ a\ b'|' "" """ + "\n",
                None),
    "semicolon": (REGIONS + PROCESS.replace("echo ", "/bin/sh -c 'echo \"$0\" ; true' "), None),
    "inherited": ("[DEFAULT]\nmax_attempts = 3\n" + REGIONS + "[DEFAULT]\nca_bundle = c\n",
                  f"[DEFAULT]\n{keys('all')}[p]\n"),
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
    {"AWS_CONFIG_FILE": "~/.aws/credentials", "AWS_SHARED_CREDENTIALS_FILE": "${HOME}/.aws/config"},
]


class Typist:
    """Writes profiles in the many ways that botocore reads, from a seed."""

    NAMES = ["p", "my app", "dev.eu-1", "a #1", "it's", "prüfung", "a;b", "x]y"]
    BLANKS = ["", " ", " ", "  ", "\t", "\u00a0", "\u3000"]
    NOISE = ["", " ", "# region = sa-east-1", "; [default]", "\t# it's = indented", "#"]
    UNUSED = ["output = json ; or text", "cli_pager =", "s3 =\n  region = sa-east-1\n\n  = 1",
              "s3 = # tuning\n  no equals sign", "note = one\n  [default]\n  region = sa-east-1",
              "odd # name = 100%", "ec2 =\n\ta # b = c"]
    PRINT = """printf '{"Version":1,"AccessKeyId":"%s","SecretAccessKey":"%s"}'"""
    ARGUMENTS = ['"a ; b" c', "a #b", "a ;", "'a # b' c;d", "\n  a\n  # note\n\n\tb", "a=1 b:2",
                 "a\\ #b c"]

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def setting(self, name, value):
        name = self.pick([str.lower, str.lower, str.upper, str.title])(name)
        return (name + self.pick(self.BLANKS) + self.pick("==:") + self.pick(self.BLANKS) + value
                + self.pick(self.BLANKS))

    def config_header(self, name):
        if name == "default" and self.random.random() < 0.7:
            return name
        escaped = "".join(c if c.isalnum() else "\\" + c for c in name)
        spellings = [f'"{name}"', f'"{name[0]}"{escaped[1:]}', escaped]
        if "'" not in name:
            spellings.append(f"'{name}'")
        return "profile" + self.pick([" ", "  ", "\t"]) + self.pick(spellings)

    def section(self, header, settings):
        indent = self.pick(["", "", "  ", "\t", "\u00a0"])
        entries = [self.setting(*pair) for pair in settings.items()] + [self.pick(self.UNUSED)]
        self.random.shuffle(entries)
        lines = [f"[{header}]" + self.pick(["", "", " ", " # note", ";note", " stray"])]
        for entry in entries:
            lines += [indent + line for line in entry.split("\n")]
            lines += self.random.sample(self.NOISE, self.pick([0, 0, 1]))
        return lines

    def save(self, sections):
        self.random.shuffle(sections)
        end = self.pick(["\n", "\n", "\r\n", "\r"])
        return end.join([self.pick(self.NOISE), *sum(sections, [])]) + self.pick(["", end])

    def files(self):
        """A profile's name, the config file and the credentials file."""
        chosen, other = self.random.sample(self.NAMES, 2)
        config, credentials = [], []
        for number, name in enumerate(["default", chosen, other]):
            settings = {"region": self.pick(["eu-west-1", "us-west-2"])}
            secrets = {"aws_access_key_id": f"id{number}",
                       "aws_secret_access_key": self.pick(["a/b+c==", "a#b;c", "a:b", "%(x)s"])}
            if self.pick([True, False]):
                settings["ca_bundle"] = self.pick(["/a #1/b.pem", "c:\\a ;b.pem", "/é.pem"])
            place = self.pick(["config", "credentials", "process"])
            if place == "credentials":
                credentials.append(self.section(name, secrets))
            elif place == "config":
                settings.update(secrets)
            else:
                settings["credential_process"] = f"{self.PRINT} {self.pick(self.ARGUMENTS)}"
            config.append(self.section(self.config_header(name), settings))
        if self.pick([True, False]):
            self.pick([config, credentials]).append(self.section("DEFAULT", {"max_attempts": "6"}))
        return chosen, self.save(config), self.save(credentials)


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

    def probe(self, env, profile):
        command = [BIN.parent / "tests" / "profile_probe", *([profile] if profile else [])]
        return subprocess.check_output(command, env=env, text=True, timeout=60).strip()

    def compare(self, env, profile):
        with mock.patch.dict(os.environ, env, clear=True):
            wanted = resolve_with_botocore(profile)
        got = self.probe(env, profile)
        if wanted.startswith("error: "):
            self.assertIn(wanted[len("error: "):], got)
        else:
            self.assertEqual(got, wanted)
        return got

    def test_both_resolve_alike(self):
        for name, texts in FILES.items():
            self.write(*texts)
            for variables, profile in itertools.product(ENVIRONMENTS, (None, "p")):
                with self.subTest(files=name, variables=variables, profile=profile):
                    self.compare({**self.env, **variables}, profile)

    def test_files_as_people_type_them(self):
        seeds = int(os.environ.get("SDBS_PROFILE_SEEDS", "100"))
        found = 0
        for seed in range(seeds):
            name, *texts = Typist(seed).files()
            self.write(*texts)
            with self.subTest(seed=seed, texts=texts):
                found += not self.compare(self.env, name if seed % 3 else None).startswith("error")
        self.assertGreater(found, seeds * 0.9)

    def test_what_botocore_cannot_use_reads_as_it_was_meant(self):
        bundle = self.folder / "ca.pem"
        bundle.touch()
        clean = f"[profile my app]\nregion = eu-west-1\nca_bundle = {bundle}\n{keys('k')}"
        wanted = f"k-id|k/se+cret=||sdb.eu-west-1.amazonaws.com|{bundle}|0"
        for text in (clean, "\ufeff" + clean, clean.replace("\n", " # a [note]\n"),
                     clean.replace("\n", "\t; note\r\n"), clean.replace("[", "[ ")):
            self.write(text, None)
            self.assertEqual(self.probe(self.env, "my app"), wanted, text)

    def test_quotes_and_stray_indents_are_named(self):
        clean = REGIONS + keys("k") + "aws_session_token = t\n"
        for old, new, phrase in [
            ("k-id", '"k-id"', "aws_access_key_id has quotes"),
            ("k/se+cret=", "'k/se+cret='", "aws_secret_access_key has quotes"),
            ("= t", "= \u201ct\u201d", "aws_session_token has quotes"),
            ("eu-west-1", '"eu-west-1"', "the region has quotes"),
            ("aws_access_key_id", '"aws_access_key_id"', "the name aws_access_key_id has quotes"),
            ("k/se", "\n  k/se", "line 7 is indented"),
        ]:
            self.write(clean.replace(old, new), None)
            message = self.probe(self.env, "p")
            self.assertIn(phrase, message)
            self.assertNotIn("se+cret", message)
        self.write(REGIONS, None)
        self.assertIn("AWS_ACCESS_KEY_ID has quotes",
                      self.probe({**self.env, **ENV_KEYS, "AWS_ACCESS_KEY_ID": '"id"'}, None))

    def test_a_comment_that_breaks_a_command_is_named(self):
        self.write(REGIONS + PROCESS.replace("\n", " # note\n"), None)
        self.assertIn("is part of the command", self.probe(self.env, "p"))

    def test_the_tools_flag_outranks_keys_in_the_environment(self):
        with MockProcess("--credentials", "p-id:p/se+cret=") as server:
            self.write(f"[profile p]\nendpoint_url = {server.url}\n", BOTH)
            subprocess.run([BIN / "sdbshard", "--profile", "p", "tables"],
                           env={**self.env, **ENV_KEYS}, check=True, timeout=60)


if __name__ == "__main__":
    unittest.main()
