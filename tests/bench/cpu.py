"""The CPU time of one operation: sdbshard beside bare libcurl, AWS's SDK for Go and boto3."""

import contextlib
import statistics
import sys
from pathlib import Path
from typing import Dict, Iterable, List, Tuple

from canned import ATTRIBUTE_ARGUMENTS, BIN, ROUNDS, Client, canned_server, median_ratio

OPERATIONS = ("put", "get", "batch", "select")
OURS, CURL, SAX, GO, BOTO3 = "sdbshard", "bare libcurl", "libcurl + SAX", "Go SDK", "boto3"
BASELINES = (CURL, CURL, CURL, SAX)
AT_MOST_TIMES_BASELINE = (2, 2, 3.5, 1.25)
AT_LEAST_CHEAPER = {GO: (4, 5, 30, 15), BOTO3: (17, 19, 80, 17)}
# Each round gives each client several short turns at an operation, so all meet the same noise.
TURNS = 4
TURN_MICROSECONDS = 60_000

Samples = Dict[Tuple[str, str], List[float]]  # by client and operation; one for each round


def warm_up(client: Client, operation: str) -> int:
    """Returns how many operations fill a turn."""
    count = 1
    for _ in range(4):
        count = max(round(TURN_MICROSECONDS / client.microseconds_each(operation, count)), 2)
    return count


def measure(clients: Dict[str, Client]) -> Samples:
    counts = {(name, operation): warm_up(client, operation)
              for operation in OPERATIONS for name, client in clients.items()
              if name != SAX or operation == "select"}
    samples: Samples = {key: [] for key in counts}
    for _ in range(ROUNDS):
        turns = [{key: clients[key[0]].microseconds_each(key[1], count)
                  for key, count in counts.items()} for _ in range(TURNS)]
        for key, rounds in samples.items():
            rounds.append(statistics.mean(turn[key] for turn in turns))
    return samples


def print_row(title: str, cells: Iterable[str]) -> None:
    print(f"{title:42}" + "".join(f"{cell:>14}" for cell in cells))


def report(samples: Samples) -> None:
    print_row(f"CPU microseconds, median of {ROUNDS} rounds", OPERATIONS)
    for name in (OURS, CURL, SAX, GO, BOTO3):
        print_row(name, (f"{statistics.median(samples[name, operation]):,.1f}"
                         if (name, operation) in samples else "" for operation in OPERATIONS))

    ratios = [median_ratio(samples[OURS, operation], samples[baseline, operation])
              for operation, baseline in zip(OPERATIONS, BASELINES)]
    print_row("Times libcurl, + SAX for select (at most)",
              map("{:.2f} ({})".format, ratios, AT_MOST_TIMES_BASELINE))
    missed = [f"{operation} against libcurl" for operation, ratio, most
              in zip(OPERATIONS, ratios, AT_MOST_TIMES_BASELINE) if ratio > most]

    for name, targets in AT_LEAST_CHEAPER.items():
        ratios = [median_ratio(samples[name, operation], samples[OURS, operation])
                  for operation in OPERATIONS]
        print_row(f"Times cheaper than {name} (at least)",
                  map("{:.1f} ({})".format, ratios, targets))
        missed += [f"{operation} against {name}" for operation, ratio, least
                   in zip(OPERATIONS, ratios, targets) if ratio < least]
    print("Targets missed:", ", ".join(missed) or "none")


def main() -> None:
    with canned_server(latency_ms=0) as server, contextlib.ExitStack() as stack:
        commands: Dict[str, List[object]] = {
            OURS: [BIN / "client_sdbshard", server.url, *ATTRIBUTE_ARGUMENTS],
            CURL: [BIN / "client_curl", server.url, server.folder],
            SAX: [BIN / "client_curl", server.url, server.folder, "sax"],
            GO: [BIN / "client_go", server.url, *ATTRIBUTE_ARGUMENTS],
            BOTO3: [sys.executable, Path(__file__).with_name("client_boto3.py"), server.url],
        }
        report(measure({name: stack.enter_context(Client(*command))
                        for name, command in commands.items()}))


if __name__ == "__main__":
    main()
