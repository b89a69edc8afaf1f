"""Roles through a stand-in for STS, and how the library's requests compare with botocore's.

Whatever sends is given the stand-in's URL. AWS's own URLs are only compared as text.
"""

import contextlib
import functools
import itertools
import os
import re
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import botocore.endpoint_provider  # type: ignore[import]
import botocore.exceptions  # type: ignore[import]
import botocore.loaders  # type: ignore[import]
import botocore.session  # type: ignore[import]

from certificates import self_signed
from mock_process import MockProcess
from sts_stand_in import StsStandIn, refusal

BIN = Path(os.environ["SDBS_BIN_DIR"])
LOADER = botocore.loaders.Loader()
# An older botocore ignores URLs in variables and profiles, and would turn to AWS.
READS_URLS = tuple(map(int, botocore.__version__.split(".")[:2])) >= (1, 31)
WEB_TOKEN = "header.pay+load/=&.signature"
KNOWN = {"base": ("base/se+cret", None), "own": ("own:secret", "own/to+ken=="),
         "env": ("env-secret", "env-token"), "process": ("process-secret", None)}
BASE = "aws_access_key_id = base\naws_secret_access_key = base/se+cret\n"
OWN = ("aws_access_key_id = own\naws_secret_access_key = own:secret\n"
       "aws_session_token = own/to+ken==\n")
PROCESS = ("""credential_process = echo '{"Version": 1, "AccessKeyId": "process", """
           """"SecretAccessKey": "process-secret"}'\n""")
ENV_KEYS = {"AWS_ACCESS_KEY_ID": "env", "AWS_SECRET_ACCESS_KEY": "env-secret",
            "AWS_SESSION_TOKEN": "env-token"}
WEB = "web_identity_token_file = token\n"
ARN = "arn:aws:iam::123456789012:role/"
POD = {"AWS_WEB_IDENTITY_TOKEN_FILE": "token", "AWS_ROLE_ARN": ARN + "pod"}


def role(name, source=None):
    return f"role_arn = {ARN}{name}\n" + (f"source_profile = {source}\n" if source else "")


SIMPLE = role("r", "base")
# Each is profile p and what follows it, and a phrase of our error where botocore fails too.
PROFILES = {
    "no role": (OWN, None),
    "source": (SIMPLE, None),
    "settings": (SIMPLE + "external_id = a+b=c/d@e\nrole_session_name = me@here\n"
                 "duration_seconds = 900\nregion = eu-west-1\n", None),
    "chain": (role("r", "q") + "[profile q]\nregion = sa-east-1\n" + role("q", "base"), None),
    "itself": (role("r", "p") + OWN, None),
    "role outranks keys": (SIMPLE + OWN, None),
    "keys end a chain": (role("r", "q") + "[profile q]\n" + role("q", "base") + OWN, None),
    "process": (role("r", "q #1") + '[profile "q #1"]\n' + PROCESS, None),
    "environment": (role("r") + "credential_source = Environment\n", "gives no keys"),
    "web": (role("w") + WEB + OWN + "role_session_name = me\nduration_seconds = 900\n", None),
    "web source": (role("r", "q") + "[profile q]\n" + role("w") + WEB, None),
    "web without role": (WEB, "without a role"),
    "no source": (role("r"), "without source_profile"),
    "two sources": (SIMPLE + "credential_source = Environment\n", "keep one"),
    "unknown source": (role("r") + "credential_source = environment\n", "must be Environment"),
    "missing": (role("r", "q"), 'no AWS profile "q"'),
    "keyless": (role("r", "q") + "[profile q]\n", "has no keys"),
    "itself, keyless": (role("r", "p"), "circle"),
    "circle": (role("r", "q") + OWN + "[profile q]\n" + role("q", "p"), "circle"),
}


class Case(unittest.TestCase):
    DEFAULTS = ""

    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.home = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.home)
        self.sts = self.stack.enter_context(StsStandIn(KNOWN))
        self.env = {"HOME": str(self.home), "PATH": os.defpath, "AWS_EC2_METADATA_DISABLED": "true",
                    "AWS_ENDPOINT_URL_STS": self.sts.url, "AWS_PROFILE": "p",
                    "AWS_ENDPOINT_URL_SIMPLEDB": self.sts.url + "/unused",
                    "AWS_CONFIG_FILE": "config", "AWS_SHARED_CREDENTIALS_FILE": "credentials",
                    # If a fault chose one of AWS's URLs, the request would stop at the stand-in.
                    "https_proxy": self.sts.url}
        Path("token").write_text(WEB_TOKEN)
        Path("credentials").write_text("[base]\n" + BASE)
        self.configure(SIMPLE)

    def configure(self, text):
        Path("config").write_text(self.DEFAULTS + "[profile p]\n" + text)

    def probe(self, *args, **env):
        line = subprocess.check_output([BIN.parent / "tests" / "profile_probe", *args],
                                       env={**self.env, **env}, text=True, timeout=60).strip()
        if line.startswith("error: "):
            self.assertNotRegex(line, r"se\+cret|[:-]secret|to(\+|%2B)ken|pay(\+|%2B)load")
        return line

    def take_requests(self):
        seen, self.sts.seen = self.sts.seen, []
        for form in seen:
            form["RoleSessionName"] = re.sub(r"^(botocore-session|sdbshard)-\d+$", "usual",
                                             form["RoleSessionName"])
        return seen


class LikeBotocore(Case):
    DEFAULTS = "[DEFAULT]\nregion = us-west-2\n"

    def allow_only_the_stand_in(self, request, **_):
        self.assertTrue(request.url.startswith(self.sts.url + "/"), request.url)

    def compare(self, profile, phrase, env, path=""):
        with mock.patch.dict(os.environ, {**self.env, **env}, clear=True):
            session = botocore.session.Session(profile=profile)
            session.register_component("data_loader", LOADER)
            session.register("before-send", self.allow_only_the_stand_in)
            if not (path and READS_URLS):
                session.create_client = functools.partial(session.create_client,
                                                          endpoint_url=self.sts.url + path)
            try:
                wanted = session.get_credentials().get_frozen_credentials()
            except botocore.exceptions.BotoCoreError:
                wanted = None
        requests = self.take_requests()
        got = self.probe(profile or "", **env)
        self.assertEqual(self.take_requests(), requests)
        if wanted:
            self.assertEqual(got.split("|")[:3], [*wanted[:2], wanted.token or ""])
        else:
            self.assertIn(phrase, got)
        return requests

    def test_both_choose_the_same_source_and_send_the_same_requests(self):
        sent = 0
        for name, (text, phrase) in PROFILES.items():
            self.configure(text)
            for profile, env in [(None, {}), (None, ENV_KEYS), ("p", {**ENV_KEYS, **POD}),
                                 (None, {**POD, "AWS_ROLE_SESSION_NAME": "pod",
                                         "AWS_DEFAULT_REGION": "cn-north-1"})]:
                with self.subTest(name=name, profile=profile, env=env):
                    sent += len(self.compare(profile, phrase, env))
        self.assertGreater(sent, 30)

    def test_both_choose_the_same_url(self):
        url = self.sts.url
        self.configure(SIMPLE + f"endpoint_url = {url}/profile\n")
        del self.env["AWS_ENDPOINT_URL_STS"]
        self.assertEqual(self.compare(None, None, {}, "/profile")[0]["path"], "/profile")
        self.configure(SIMPLE + f"endpoint_url = {url}/profile\nservices = s\n[services s]\n"
                       f"simpledb =\n  endpoint_url = {url}/sdb\nsts =\n  endpoint_url = {url}/s\n")
        for path, env in [
            ("/s", {}),
            ("/all", {"AWS_ENDPOINT_URL": url + "/all"}),
            ("/own", {"AWS_ENDPOINT_URL": url + "/all", "AWS_ENDPOINT_URL_STS": url + "/own"}),
            ("/s", {"AWS_USE_FIPS_ENDPOINT": "true"}),
            ("/s", {"AWS_DEFAULT_REGION": "us-west-2-fips"}),
            ("/s", {"AWS_DEFAULT_REGION": "eu-west-1", "AWS_STS_REGIONAL_ENDPOINTS": "legacy"}),
        ]:
            with self.subTest(env=env):
                self.assertEqual(self.compare(None, None, env, path)[0]["path"], path)


class Offline(Case):
    """With --sts, the probe only opens a client, which sends nothing."""

    def test_each_region_has_botocores_url(self):
        partitions = LOADER.load_data("partitions")
        rules = botocore.endpoint_provider.EndpointProvider(
            LOADER.load_service_model("sts", "endpoint-rule-set-1"), partitions)
        regions = [name for partition in partitions["partitions"] for name in partition["regions"]
                   if not name.endswith("-global")]
        self.assertGreater(len(regions), 30)
        for region, mode in itertools.product([*regions, "aws-global", ""], ["regional", "legacy"]):
            wanted = rules.resolve_endpoint(Region=region or "aws-global",
                                            UseGlobalEndpoint=mode == "legacy", UseFIPS=False,
                                            UseDualStack=False)
            signing = wanted.properties.get("authSchemes", [{}])[0].get("signingRegion", region)
            self.assertEqual(self.probe("--sts", AWS_ENDPOINT_URL_STS="", AWS_REGION=region,
                                        AWS_STS_REGIONAL_ENDPOINTS=mode),
                             f"{wanted.url}/|{signing}")

    def test_fips_is_refused_where_a_url_would_come_from_the_region(self):
        for service in "AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL_SIMPLEDB":
            for line, env, asker in [
                ("", {"AWS_USE_FIPS_ENDPOINT": "TRUE"}, "AWS_USE_FIPS_ENDPOINT"),
                ("use_fips_endpoint = true\n", {}, "the profile's use_fips_endpoint"),
                ("", {"AWS_REGION": "fips-us-west-2"}, "the region's name"),
                ("", {"AWS_REGION": "us-west-2-fips"}, "the region's name"),
                ("use_fips_endpoint = true\n", {"AWS_USE_FIPS_ENDPOINT": "false"}, None),
            ]:
                self.configure(SIMPLE + "region = us-west-2\n" + line)
                self.assertNotIn("error", self.probe("--sts", **env))
                self.assertRegex(self.probe("--sts", **env, **{service: ""}),
                                 f"^error: {asker} asks for FIPS.*{service}" if asker else "^http")

    def test_bad_settings_are_named(self):
        for text, phrase in [
            (SIMPLE + "mfa_serial = arn:aws:iam::1:mfa/me\n", "uses mfa_serial, which is not"),
            (SIMPLE + "duration_seconds = 1h\n", "duration_seconds must be a whole number"),
            (SIMPLE + 'external_id = "x"\n', 'in profile "p", external_id has quotes'),
            (SIMPLE + "region = a.invalid/\n", "is not the name of a region"),
            (role("r", '"base"'), "remove the quotes"),
            (role("r") + "credential_source = EcsContainer\n", "gives no keys; set AWS_CONTAINER"),
            ("".join(role("r", f"q{n}") + f"[profile q{n}]\n" for n in range(17)) + BASE,
             "more than 16 roles"),
        ]:
            self.configure(text)
            self.assertIn(phrase, self.probe("--sts"))


class BadDays(Case):
    def test_only_passing_faults_are_retried(self):
        self.sts.troubles = [(503, "<html>"), refusal(400, "Throttling"),
                             refusal(400, "IDPCommunicationError")]
        self.assertIn("id-of-r|", self.probe())
        self.assertEqual(len(self.take_requests()), 4)
        self.sts.troubles = [refusal(403, "AccessDenied", "not authorized\nto assume")]
        self.assertRegex(self.probe(), r'STS at 127.0.0.1:\d+, for the role of profile "p": .*'
                                       r"403, AccessDenied: not authorized\\x0[aA]to assume")
        self.assertEqual(len(self.take_requests()), 1)
        self.sts.troubles = [refusal(400, "Throttling")] * 9
        self.assertIn("400, Throttling", self.probe())
        self.assertEqual(len(self.take_requests()), 5)

    def test_a_wrong_secret_fails_the_stand_ins_check(self):
        self.sts.keys["base"] = "another", None
        self.assertIn("SignatureDoesNotMatch", self.probe())

    def test_a_reply_that_holds_no_keys_is_named(self):
        for reply, phrase in [((200, "<a/>"), "lacks a key"), ((200, "{}"), "not as STS does"),
                              ((200, "<a><Credentials>"), "not as STS does"),
                              ((200, "<a>" * 99), "not as STS does"), ((302, ""), "status 302")]:
            self.sts.troubles = [reply]
            self.assertIn(phrase, self.probe())

    def test_an_echoed_secret_is_left_out(self):
        for text, echo in [(role("r", "p") + OWN, "x-amz-security-token:own/to+ken=="),
                           (role("w") + WEB, WEB_TOKEN),
                           (role("w") + WEB, "header.pay%2Bload%2F%3D%26.signature")]:
            self.configure(text)
            self.sts.troubles = [refusal(403, "Refused", "you sent " + echo)]
            self.assertIn("Refused: (left out", self.probe())

    def test_the_token_file(self):
        self.configure(role("w") + WEB)
        Path("token").write_text(WEB_TOKEN + "\r\n")
        self.assertIn("id-of-w|", self.probe())
        self.assertEqual(self.take_requests()[0]["WebIdentityToken"], WEB_TOKEN)
        for text in "\n", "x" * 70_000:
            Path("token").write_text(text)
            self.assertIn("it is empty, or holds 64 KiB or more", self.probe())
        Path("token").unlink()
        self.assertIn("No such file", self.probe())
        self.assertEqual(self.sts.seen, [])

    def test_a_url_for_all_services_that_is_only_simpledbs_is_named(self):
        with MockProcess() as server:
            self.assertIn("give the URL of STS in AWS_ENDPOINT_URL_STS",
                          self.probe(AWS_ENDPOINT_URL=server.url, AWS_ENDPOINT_URL_STS="",
                                     AWS_ENDPOINT_URL_SIMPLEDB=""))


class Transport(Case):
    def test_the_tool_signs_with_a_chained_roles_keys(self):
        self.configure(PROFILES["chain"][0])
        with MockProcess("--credentials", "id-of-r:secret/of+r:token/of+r==") as server:
            subprocess.run([BIN / "sdbshard", "--endpoint", server.url, "create", "t"],
                           env=self.env, check=True, timeout=60)
        self.assertEqual([form["signer"][0] for form in self.sts.seen], ["base", "id-of-q"])

    def test_the_longest_chain(self):
        self.configure("".join(role(n, f"q{n}") + f"[profile q{n}]\n" for n in range(16)) + BASE)
        self.assertIn("id-of-0|", self.probe())
        self.sts.troubles = [refusal(403, "AccessDenied", "the whole cause")]
        self.assertRegex(self.probe(), 'profile "q14": .*the whole cause')

    def test_it_is_reached_by_name_and_through_a_proxy(self):
        self.assertIn("id-of-r|",
                      self.probe(AWS_ENDPOINT_URL_STS=f"http://localhost:{self.sts.server_port}"))
        self.configure(role("w") + WEB)
        self.assertIn("id-of-w|", self.probe(http_proxy=self.sts.url))
        self.assertEqual(self.sts.seen[1]["path"], self.sts.url + "/")

    def test_its_certificate_is_checked(self):
        cert, key = self_signed(str(self.home))
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(cert, key)
        self.env["no_proxy"] = "127.0.0.1,localhost"
        with StsStandIn(KNOWN, tls) as sts:
            self.assertIn("certificates that are trusted", self.probe(AWS_ENDPOINT_URL_STS=sts.url))
            self.assertEqual(sts.seen, [])
            self.assertIn("id-of-r|", self.probe(AWS_ENDPOINT_URL_STS=sts.url, AWS_CA_BUNDLE=cert))


if __name__ == "__main__":
    unittest.main()
