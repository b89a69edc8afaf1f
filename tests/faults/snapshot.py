"""What a table holds, read with boto3 so that the library is no witness in its own case."""

from typing import Any, NamedTuple


class Item(NamedTuple):
    id: str
    tag: str  # of the domain in which it was found
    payload: str


class Snapshot:
    def __init__(self, sdb: Any, table: str) -> None:
        self.items: list[Item] = []
        self.bytes_by_tag: dict[str, int] = {}
        for page in sdb.get_paginator("list_domains").paginate():
            for domain in page.get("DomainNames", []):
                if domain != "sdbshard":
                    self._read_domain(sdb, domain, domain.removeprefix(f"{table}_"))

        (layout,) = (item["Attributes"] for item in scan(sdb, "sdbshard")
                     if item["Name"].endswith(f":{table}"))
        fields = {pair["Name"]: pair["Value"] for pair in layout}
        self.active: list[str] = fields["active"].removeprefix("1/1:").split(",")
        self.next_tag: str = fields["next_tag"]

    def _read_domain(self, sdb: Any, domain: str, tag: str) -> None:
        sizes = sdb.domain_metadata(DomainName=domain)
        self.bytes_by_tag[tag] = sum(sizes[name] for name in sizes if name.endswith("SizeBytes"))
        for item in scan(sdb, domain):
            # An item that two inserts wrote to shows up as two.
            self.items += (Item(item["Name"], tag, pair["Value"]) for pair in item["Attributes"])


def scan(sdb: Any, domain: str) -> list[Any]:
    pages = sdb.get_paginator("select").paginate(
        SelectExpression=f"select * from `{domain}` limit 2500", ConsistentRead=True)
    return [item for page in pages for item in page.get("Items", [])]
