"""Ways for a server to go against what the library assumes, each with the probe that must tell."""

import re
import threading
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime, parsedate_to_datetime
from typing import Any, Callable, Dict, List, Tuple

from distorting_proxy import Distortion, Forward, Reply, Request, refusal
from mock_process import PATIENCE_S

ITEM = re.compile(rb"<Item>.*?</Item>")
ACTIONS = ("DeleteDomain CreateDomain ListDomains DomainMetadata GetAttributes Select "
           "PutAttributes DeleteAttributes BatchPutAttributes BatchDeleteAttributes").split()
WRITES = ACTIONS[-4:]


@dataclass
class Misbehaviour:
    probe: str
    detail: str  # part of what that probe must say
    distort: Distortion
    also: Tuple[str, ...] = ()  # the other probes that it brings down


def when(action: str, distort: Distortion) -> Distortion:
    return lambda request, forward: (
        distort(request, forward) if request["Action"] == action else forward(request))


def when_selecting(pattern: str, distort: Distortion) -> Distortion:
    return lambda request, forward: (
        distort(request, forward) if re.search(pattern, request.get("SelectExpression", ""))
        else forward(request))


def refuse(code: str, status: int = 400) -> Distortion:
    return lambda request, forward: refusal(status, code)


def deny(action: str) -> Distortion:
    return when(action, refuse("AuthorizationFailure", 403))


def without(request: Request, pattern: str) -> Request:
    return {name: value for name, value in request.items() if not re.search(pattern, name)}


def ignore(pattern: str) -> Distortion:
    """Drops the parameters whose names match."""
    return lambda request, forward: forward(without(request, pattern))


def misread(pattern: str, meaning: str) -> Distortion:
    """Edits the value of each parameter."""
    return lambda request, forward: forward(
        {name: re.sub(pattern, meaning, value) for name, value in request.items()})


def edit_reply(pattern: bytes, new: bytes) -> Distortion:
    def distort(request: Request, forward: Forward) -> Reply:
        reply = forward(request)
        return replace(reply, body=re.sub(pattern, new, reply.body, flags=re.S))
    return distort


def sort_by(tag: str, key: Callable[[List[str]], Any], reverse: bool = False) -> Distortion:
    """Sorts each page by the texts of an item's elements with that tag."""
    def item_key(item: bytes) -> Any:
        return key(re.findall(f"<{tag}>(.*?)<", item.decode()))

    def distort(request: Request, forward: Forward) -> Reply:
        reply = forward(request)
        items: List[bytes] = sorted(ITEM.findall(reply.body), key=item_key, reverse=reverse)
        return replace(reply, body=ITEM.sub(lambda _: items.pop(0), reply.body))
    return distort


def in_utf16(texts: List[str]) -> bytes:
    return texts[0].encode("utf-16-be")


def other_action(request: Request, action: str, **params: str) -> Request:
    return {**without(request, r"^(Attribute|Expected)\."), "Action": action, **params}


def create_afresh(request: Request, forward: Forward) -> Reply:
    forward(other_action(request, "DeleteDomain"))
    return forward(request)


def check_then_put() -> Distortion:
    """Rivals test their condition in pairs, and only then write."""
    both_have_looked = threading.Barrier(2, timeout=PATIENCE_S)

    def distort(request: Request, forward: Forward) -> Reply:
        name = request.get("Expected.Name", "")
        if not name.startswith("race"):
            return forward(request)
        item = forward(other_action(request, "GetAttributes", ConsistentRead="true"))
        both_have_looked.wait()
        return forward(request if name.encode() in item.body else without(request, "^Expected"))
    return distort


def drop_date(request: Request, forward: Forward) -> Reply:
    return replace(forward(request), date=None)


def date_is_behind(request: Request, forward: Forward) -> Reply:
    reply = forward(request)
    date = parsedate_to_datetime(reply.date or "") - timedelta(minutes=1)
    return replace(reply, date=format_datetime(date, usegmt=True))


def never_expire(request: Request, forward: Forward) -> Reply:
    now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    return forward({**without(request, "^Expires$"), "Timestamp": now})


def always_expire(request: Request, forward: Forward) -> Reply:
    return refusal(400, "RequestExpired") if "Expires" in request else forward(request)


def apply_though_expired(request: Request, forward: Forward) -> Reply:
    if "Expires" in request:
        never_expire(request, forward)
    return forward(request)


def endless_pages() -> Distortion:
    first: Dict[str, Reply] = {}

    def distort(request: Request, forward: Forward) -> Reply:
        if "NextToken" not in request:
            first["page"] = forward(request)
            return first["page"]
        return replace(first["page"], body=ITEM.sub(b"", first["page"].body))
    return distort


NO_TOKEN = edit_reply(rb"<NextToken>.*</NextToken>", b"")
LISTING = r"from `[^`]*` limit 4$"
SELECTS = tuple("select-all select-descending select-where select-intersection select-quoting "
                "select-ids select-sorted select-by-key select-count select-walk select-names "
                "order-ascii order-unicode order-multi-valued".split())

# The mock is to serve stale reads to a request that is not consistent.
MISBEHAVIOURS = [
    Misbehaviour("absent-domain", "Gone", edit_reply(b"NoSuchDomain", b"Gone")),
    *(Misbehaviour(action, "AuthorizationFailure", deny(action)) for action in ACTIONS),

    Misbehaviour("select-all", "InvalidSortExpression", when_selecting(
        r"where itemName\(\) is not null order by itemName\(\) limit",
        refuse("InvalidSortExpression"))),
    Misbehaviour("select-all", '"d" came twice',
                 misread(r"(where itemName\(\) >)( 'd')", r"\1=\2")),
    Misbehaviour("select-descending", '"a" came before "b"',
                 misread(r"itemName\(\) desc", "itemName()")),
    Misbehaviour("select-where", "InvalidSortExpression",
                 misread(r"\((`k` = '2' or `m` = 'y')\)", r"\1")),
    Misbehaviour("select-where", '"b" came, which does not match',
                 misread(r"every\((`m`)\)", r"\1")),
    Misbehaviour("select-intersection", '"b" was missing', misread(" intersection ", " and "),
                 also=("select-by-key",)),
    Misbehaviour("select-quoting", '"h" was missing', misread("it''s", "its")),
    Misbehaviour("select-ids", "InvalidNumberValueTests",
                 when_selecting(r"'u'\)", refuse("InvalidNumberValueTests"))),
    Misbehaviour("select-ids", "was missing", when_selecting(r"'u', 'a'", NO_TOKEN)),
    Misbehaviour("select-sorted", "InvalidNextToken",
                 when_selecting("order by `k`.* limit 5", refuse("InvalidNextToken"))),
    Misbehaviour("select-sorted", "came without k=", misread("`m`, `k`", "`m`")),
    Misbehaviour("select-by-key", '"wide" came, which does not match',
                 misread(r"every\((`multi`)\)", r"\1")),
    Misbehaviour("select-count", "the count was 2 in place of 5",
                 when_selecting(r"count\(", NO_TOKEN)),
    Misbehaviour("select-count", "held no count", edit_reply(b">Count<", b">Total<")),
    Misbehaviour("select-count", "InvalidParameterValue",
                 when_selecting(r"limit \d{5}", refuse("InvalidParameterValue"))),
    Misbehaviour("select-walk", "InvalidParameterValue",
                 when_selecting("limit 2500", refuse("InvalidParameterValue"))),
    Misbehaviour("select-walk", "InvalidQueryExpression",
                 when_selecting(r"itemName\(\) > ''", refuse("InvalidQueryExpression"))),
    Misbehaviour("select-walk", '"b" was missing', misread("where m = ", "where every(m) = ")),
    Misbehaviour("select-names", "was missing", when_selecting(LISTING, NO_TOKEN)),
    Misbehaviour("select-names", "did not reach the end", when_selecting(LISTING, endless_pages())),

    Misbehaviour("order-ascii", "came before", when_selecting(
        r"order by itemName\(\) limit", sort_by("Name", lambda names: names[0].lower())
    )),
    Misbehaviour("order-ascii", "came before", when_selecting(
        "order by `ascii`", sort_by("Value", lambda values: values[0].zfill(9)))),
    Misbehaviour("order-unicode", "came before",
                 when_selecting(r"order by itemName\(\) limit", sort_by("Name", in_utf16))),
    Misbehaviour("order-unicode", "came before",
                 when_selecting("order by `unicode`", sort_by("Value", in_utf16))),
    Misbehaviour("order-multi-valued", '"narrow" came before',
                 when_selecting("order by `multi` limit", sort_by("Value", max))),
    Misbehaviour("order-multi-valued", '"narrow" came before',
                 when_selecting("`multi` desc", sort_by("Value", min, reverse=True))),

    Misbehaviour("consistent-get", "after a put, the item had 0 values",
                 when("GetAttributes", ignore("ConsistentRead")),
                 also=("writes", "batches", "text", "create-again", "conditions", "write-expiry")),
    Misbehaviour("consistent-select", "did not find", when("Select", ignore("ConsistentRead")),
                 also=SELECTS),
    Misbehaviour("writes", "after a delete of one value",
                 when("DeleteAttributes", ignore(r"^Attribute.*Value"))),
    Misbehaviour("batches", "after a batch that replaces",
                 when("BatchPutAttributes", ignore("Replace"))),
    Misbehaviour("batches", "after a batch that deletes",
                 when("BatchDeleteAttributes", misread("^probe-", "other-"))),
    Misbehaviour("text", "after a put of line breaks", misread("\r", "")),
    Misbehaviour("create-again", "after a second CreateDomain",
                 when("CreateDomain", create_afresh)),
    Misbehaviour("conditions", "of an absent item was taken",
                 when("PutAttributes", ignore("^Expected")), also=("condition-race",)),
    Misbehaviour("conditions", "a delete that expects an old value was taken",
                 when("DeleteAttributes", ignore("^Expected"))),
    Misbehaviour("condition-race", "of 8 puts with the same condition", check_then_put()),

    Misbehaviour("clock", "no reply had a Date", drop_date),
    Misbehaviour("clock", "GetAttributes was refused as expired", date_is_behind),
    Misbehaviour("grace", "over an hour", never_expire),
    *(Misbehaviour("write-expiry", f"{action} was taken", when(action, never_expire))
      for action in (*WRITES, "DeleteDomain")),
    Misbehaviour("write-expiry", "PutAttributes was refused as expired",
                 when("PutAttributes", always_expire)),
    Misbehaviour("write-expiry", "after writes that were refused",
                 when("DeleteAttributes", apply_though_expired)),
]
