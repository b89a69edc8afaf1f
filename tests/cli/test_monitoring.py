"""status --check, --verbose, and where an error says that a domain is."""

import unittest

from tool_case import KEY, SECRET, ServerCase, side_by_side

load_tests = side_by_side


class Monitoring(ServerCase):
    def complaint(self, table):
        return self.run_tool("status", table, "--check", code=1)[1]

    def test_a_missing_domain_fails_only_the_check(self):
        self.create("t", "--domains", "2")
        self.assertEqual(self.run_tool("status", "t", "--check"), (self.tool("status", "t"), ""))
        self.tool("domain", "delete", "t_B", "--yes", "--force")
        self.tool("status", "t")
        self.assertIn("domain t_B is missing", self.complaint("t"))

    def test_a_nearly_full_domain_fails_it_until_it_is_retired(self):
        self.create("t", "--capacity", "1000")
        self.insert("t", "a=" + "x" * 990)
        before = self.mock.domains()
        self.assertRegex(self.complaint("t"), '"sdbshard maintain t" has work to do: .*t_A')
        self.assertEqual(self.mock.domains(), before)
        self.tool("maintain", "t")
        self.tool("status", "t", "--check")

    def test_a_full_domain_that_cannot_be_split_fails_it(self):
        self.create("t", "--hash", "--capacity", "1000")
        self.tool("put", "t", "only", "a=" + "x" * 990)
        self.assertIn("t_A", self.complaint("t"))

    def test_a_dead_migration_fails_it(self):
        self.create("t", "--hash")
        self.tool("put", "t", "one", "a=1")
        splitter = self.start("split", "t", "t_A")
        next(line for line in splitter.stderr if b"copying" in line)
        splitter.kill()
        self.assertIn("dead split", self.complaint("t"))

    def test_verbose_shows_requests_and_retries(self):
        self.create("t")
        item = self.insert("t", "a=1")
        self.mock.control("POST", "script", {"kind": "drop-request", "domain": "t_A", "times": 2})
        out, err = self.run_tool("get", "t", item, "--verbose")
        self.assertEqual(out, self.tool("get", "t", item))
        for phrase in (self.mock.url, "GetAttributes on t_A: HTTP status 200", "trying again"):
            self.assertIn(phrase, err)
        self.assertNotIn("step ", err)

    def test_an_error_names_the_location_and_the_endpoint(self):
        self.env["AWS_CONFIG_FILE"] = str(self.folder / self.write(
            "config", f"[profile eu]\nendpoint_url = {self.mock.url}\n"
                      f"aws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n"))
        self.create("t", "--domains", "2", "--locations", ".,eu")
        for domain in ("t_A", "t_B"):
            self.tool("domain", "delete", domain, "--yes", "--force")
        self.fails(["get", "t", "2A"], f"(domain t_A, endpoint {self.mock.url}")
        self.fails(["get", "t", "1B"], f"(domain t_B, location eu, endpoint {self.mock.url}")

    def test_a_password_in_the_url_is_never_shown(self):
        self.fails(["tables", "--verbose", "--endpoint",
                    self.mock.url.replace("//", f"//user:{SECRET}@")], "user name")

    def test_the_instance_role_is_asked_only_on_request(self):
        del self.env["AWS_ACCESS_KEY_ID"], self.env["AWS_SECRET_ACCESS_KEY"]
        self.env.update(AWS_EC2_METADATA_SERVICE_ENDPOINT=self.mock.url,
                        AWS_EC2_METADATA_DISABLED="false")
        self.assertNotIn(self.mock.url, self.fails(["tables"], "no AWS keys"))
        self.assertNotIn("no AWS keys", self.fails(["tables", "--instance-role"]))


if __name__ == "__main__":
    unittest.main()
