"""check, against the honest mock and against each way for a server to misbehave."""

import json
import re
import signal
import threading
import unittest

from distorting_proxy import DistortingProxy, refusal
from misbehaviours import MISBEHAVIOURS, deny, other_action, when
from tool_case import DEADLINE, SECRET, Mock, ServerCase, side_by_side

load_tests = side_by_side


class Check(ServerCase):
    def proxy(self, distort):
        return DistortingProxy(self.mock.url, SECRET, distort)

    def check(self, *args, code=0):
        """Each probe's result, by its name."""
        results = [json.loads(line) for line in self.lines("check", *args, code=code)]
        return {result["probe"]: result for result in results}

    def changes(self):
        """The actions that the mock has seen, but for reads."""
        actions = (request["action"] for request in self.mock.control("GET", "log")["requests"])
        return [action for action in actions if re.search("Create|Put|Delete", action)]

    def test_all_holds_on_the_mock_and_each_probe_has_a_way_to_fail(self):
        self.mock.control("POST", "settings", {"fault": "503=0.05", "stale-ms": 600000})
        results = self.check()
        self.assertEqual({result["verdict"] for result in results.values()}, {"holds"})
        self.assertEqual(set(results), {case.probe for case in MISBEHAVIOURS})
        self.assertEqual(results["conditions"], {
            "probe": "conditions", "verdict": "holds", "location": "", "detail": "",
            "assumption": "a write applies only if its condition holds", "consequence": ""})

    def test_each_misbehaviour_fails_its_probe_and_leaves_no_domain(self):
        self.mock.control("POST", "settings", {"stale-ms": 600000})
        for case in MISBEHAVIOURS:
            with self.subTest(case.probe, detail=case.detail), self.proxy(case.distort) as proxy:
                results = self.check("--endpoint", proxy.url, code=1)
                self.assertEqual({name for name in results if results[name]["verdict"] == "fails"},
                                 {case.probe, *case.also})
                self.assertIn(case.detail, results[case.probe]["detail"])
                self.assertTrue(results[case.probe]["consequence"])
        self.assertEqual(self.mock.domains(), [])

    def test_text_says_what_was_seen_and_what_follows(self):
        with self.proxy(deny("BatchDeleteAttributes")) as proxy:
            out, err = self.run_tool("check", "t", "--text", "--endpoint", proxy.url, code=1)
        self.assertRegex(out, r"\nholds +CreateDomain +the keys may create domains\n"
                              r" +made t_check-[0-9a-f]{16}\n")
        self.assertRegex(out, r"\nfails +BatchDeleteAttributes +the keys may delete batches\n"
                              r" +but .* failed with AuthorizationFailure .*\n +so split and .*\n")
        self.assertRegex(out, r"\nunknown +batches +.*\n +but .*AuthorizationFailure.*\nholds")
        self.assertIn(f"{proxy.url}/: 33 held, 1 failed, 2 unknown\n", err)

    def test_keys_that_may_not_delete_a_domain_make_none(self):
        with self.proxy(deny("DeleteDomain")) as proxy:
            results = self.check("--endpoint", proxy.url, code=1)
        self.assertEqual({name for name in results if results[name]["verdict"] != "unknown"},
                         {"absent-domain", "DeleteDomain", "ListDomains"})
        self.assertNotIn("CreateDomain", self.changes())

    def test_a_domain_that_has_the_name_already_is_left_alone(self):
        def someone_is_first(request, forward):
            name = request.pop("SelectExpression").split("`")[1]
            create = other_action(request, "CreateDomain", DomainName=name)
            del create["ConsistentRead"]
            forward(create)
            return forward({**request, "SelectExpression": f"select * from `{name}`"})

        with self.proxy(when("Select", someone_is_first)) as proxy:
            _, err = self.run_tool("check", "--endpoint", proxy.url, code=1)
        self.assertEqual(set(self.changes()), {"CreateDomain"})
        (domain,) = self.mock.domains()
        self.assertIn(f"{domain}, which this check did not make", err)

    def stop_at_the_first_put(self, stop):
        """Returns stderr, having checked that the tool went little further and tidied up."""
        arrived, stopped = threading.Event(), threading.Event()

        def hold(request, forward):
            arrived.set()
            return forward(request) if stopped.wait(DEADLINE) else refusal(400, "TestIsStuck")

        with self.proxy(when("PutAttributes", hold)) as proxy:
            process = self.start("check", "--endpoint", proxy.url)
            self.assertTrue(arrived.wait(DEADLINE))
            self.assertEqual(len(self.mock.domains()), 1)
            stop(process)
            stopped.set()
            err = process.stderr.read().decode()
        self.assertEqual(process.wait(), 1)
        self.assertEqual(self.changes(),
                         ["DeleteDomain", "CreateDomain", "PutAttributes", "DeleteDomain"])
        self.assertEqual(self.mock.domains(), [])
        return err

    def test_ctrl_c_deletes_the_domain(self):
        err = self.stop_at_the_first_put(lambda process: process.send_signal(signal.SIGINT))
        self.assertIn("the check was stopped", err)

    def test_so_does_a_closed_pipe(self):
        err = self.stop_at_the_first_put(lambda process: process.stdout.close())
        self.assertIn("cannot write to standard output", err)

    def test_each_location_is_checked_even_if_one_cannot_be(self):
        far = Mock("--max-domains", "0").__enter__()
        self.addCleanup(far.__exit__)
        self.env["AWS_CONFIG_FILE"] = str(self.folder / self.write("config", (
            f"[profile far]\nendpoint_url = {far.url}\n"
            "aws_access_key_id = test\naws_secret_access_key = test\n")))
        out, err = self.run_tool("check", "--locations", "far,nowhere,.", code=1)
        made = [result for result in map(json.loads, out.splitlines())
                if result["probe"] == "CreateDomain"]
        self.assertEqual([(result["location"], result["verdict"]) for result in made],
                         [("far", "unknown"), ("", "holds")])
        self.assertIn("NumberDomainsExceeded", made[0]["detail"])
        self.assertIn("location nowhere", err)


if __name__ == "__main__":
    unittest.main()
