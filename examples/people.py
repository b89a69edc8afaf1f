#!/usr/bin/python3
"""A plain boto3 program. Give it a gateway's URL, and its domain can be a table of any size.

    echo "p1 María" | people.py http://127.0.0.1:8080 add
    people.py http://127.0.0.1:8080 list
"""

import sys
from typing import Any

import boto3  # type: ignore[import]


def add_people(sdb: Any) -> None:
    """Stores each line, an ID and a name, and prints it once it is stored."""
    sdb.create_domain(DomainName="people")
    for line in sys.stdin:
        person, name = line.strip().split(" ", 1)
        sdb.put_attributes(DomainName="people", ItemName=person,
                           Attributes=[{"Name": "name", "Value": name, "Replace": True}])
        print(person, name, flush=True)


def list_people(sdb: Any) -> None:
    pages = sdb.get_paginator("select").paginate(SelectExpression="select name from people",
                                                 ConsistentRead=True)
    for page in pages:
        for item in page.get("Items", []):
            print(item["Name"], item["Attributes"][0]["Value"])


if __name__ == "__main__":
    commands = {"add": add_people, "list": list_people}
    if len(sys.argv) != 3 or sys.argv[2] not in commands:
        sys.exit("usage: people.py ENDPOINT add|list")
    commands[sys.argv[2]](boto3.client("sdb", endpoint_url=sys.argv[1]))
