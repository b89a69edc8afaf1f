"""The mock's own protocol tests, through a gateway: once on tables, and once on plain domains."""

import argparse
import contextlib
import importlib
import unittest
from unittest.mock import patch

from gateway_process import GatewayProcess
from mock_process import MockProcess
from wire_case import QUICK

TOPICS = "auth domains reads writes select select_cases select_model http boto3".split()

# The cases that do not apply, by reason. docs/gateway.md lists each difference among them.
NOT_FOR_A_GATEWAY = {
    "it has none of the mock's controls, and its clock cannot be set": """
        auth.Clock.test_tolerance
        auth.Clock.test_skew_moves_the_checks_and_the_date_header
        domains.Domains.test_a_new_domain_can_be_reported_missing
        domains.Domains.test_an_export_blocks_only_the_deletion_of_its_domain
        boto3.Boto3.test_bad_credentials_and_server_faults""",
    "it serves the stock clients that sign so": """
        auth.Signatures.test_a_good_sha1_signature_is_refused""",
    "it lists domains by name, which the mock avoids on purpose": """
        domains.Domains.test_default_limit_and_paging""",
    "its replies are not chunked, and name no server": """
        http.Shape.test_success""",
}
NOT_FOR_PLAIN_DOMAINS = {
    "the library takes a plain select as a C string": """
        select.Meaning.test_text_is_never_sql_or_markup""",
}
NOT_FOR_TABLES = {
    "the quotas that these set leave no room for a table and its catalog": """
        domains.Domains.test_max_domains
        domains.Quotas.test_a_domain_fills_to_the_byte
        domains.Quotas.test_a_batch_is_judged_whole
        domains.Quotas.test_attribute_quota
        boto3.Boto3.test_errors_carry_a_status_a_code_and_a_request_id""",
    "a table fills the pages that the mock is set to cut short": """
        reads.Selects.test_page_items_cuts_and_empties_pages
        boto3.Boto3.test_the_paginator_goes_on_past_short_and_empty_pages""",
    "these expect the mock's own order of ties or of an unsorted select": """
        reads.Selects.test_page_sizes_and_order
        select.Meaning.test_sorting
        select_model.AgainstTheModel.test_whole_pages
        select_model.AgainstTheModel.test_short_and_empty_pages
        select_model.AgainstTheModel.test_an_equality_that_finds_too_many_to_sort""",
    "these expect the mock's own form of token": """
        reads.Selects.test_tokens_must_come_back_exactly
        select.Tokens.test_a_token_belongs_to_its_clauses""",
    "an item's name may not hold NUL": """
        reads.Gets.test_text_that_xml_cannot_hold_is_base64""",
    "a batch is atomic only within one domain": """
        writes.Batches.test_a_refused_batch_changes_nothing""",
}


def as_profile(credentials):
    key, *secrets = credentials.split(":", 2)
    settings = zip(("aws_access_key_id", "aws_secret_access_key", "aws_session_token"),
                   (key, *secrets))
    return f"[{key}]\n" + "".join(f"{name} = {value}\n" for name, value in settings)


class MockBehindGateway:
    """Stands in for MockProcess. The flags that concern a client's side go to the gateway."""

    def __init__(self, gateway_flags, flags):
        parser = argparse.ArgumentParser(allow_abbrev=False)
        parser.add_argument("--credentials", action="append")
        for flag in "--tls-cert", "--tls-key", "--idle-timeout-s":
            parser.add_argument(flag, dest=flag)
        known, self.mock_flags = parser.parse_known_args(flags)
        self.keys = "".join(map(as_profile, vars(known).pop("credentials") or ["test:test"]))
        self.gateway_flags = [*gateway_flags,
                              *(f"{flag}={value}" for flag, value in vars(known).items() if value)]

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            mock = stack.enter_context(MockProcess(*self.mock_flags))
            gateway = stack.enter_context(
                GatewayProcess(mock.url, *self.gateway_flags, keys=self.keys))
            self.url, self.boto3_client = gateway.url, gateway.boto3_client
            self.running = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self.running.close()


def through_gateway(case, kind, gateway_flags):
    def start(*flags):
        return MockBehindGateway(gateway_flags, flags)

    def run(self, result=None):
        with patch("wire.MockProcess", start), patch("test_boto3.MockProcess", start):
            return case.run(self, result)

    return type(f"{case.__name__}.{kind}", (case,), {"run": run, "__module__": case.__module__})


def tests_of(suite):
    for member in suite:
        yield from tests_of(member) if isinstance(member, unittest.TestSuite) else [member]


def load_tests(loader, suite, pattern):
    modules = [importlib.import_module(f"test_{topic}") for topic in TOPICS]
    tests = {test.id().removeprefix("test_"): type(test)
             for module in modules for test in tests_of(loader.loadTestsFromModule(module))}
    if not importlib.import_module("test_select_cases").CASES.exists():
        del tests["select_cases.GuideSamples.test_every_case"]

    for kind, flags, left_out in (("tables", ("--create-tables", "4", *QUICK), NOT_FOR_TABLES),
                                  ("plain", (), NOT_FOR_PLAIN_DOMAINS)):
        cases = dict(tests)
        for name in " ".join([*NOT_FOR_A_GATEWAY.values(), *left_out.values()]).split():
            del cases[name]
        suite.addTests(through_gateway(case, kind, flags)(name.rsplit(".", 1)[1])
                       for name, case in cases.items())
    return suite


if __name__ == "__main__":
    unittest.main()
