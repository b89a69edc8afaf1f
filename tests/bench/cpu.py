"""The CPU time of one operation: sdbshard beside bare libcurl, AWS's SDK for Go and boto3."""

import contextlib
import statistics
import sys
from itertools import repeat
from pathlib import Path
from typing import Dict, Iterable, List, Tuple

from canned import ATTRIBUTE_ARGUMENTS, BIN, ROUNDS, Client, Server, canned_server, median_ratio

OPERATIONS = ("put", "get", "batch", "select")
OURS, CURL, SAX = "sdbshard", "Bare libcurl", "Bare libcurl and a SAX pass"
GO, BOTO3 = "AWS SDK for Go", "boto3"
OVER_TLS = ", over TLS"
BASELINES = (CURL, CURL, CURL, SAX)
AT_MOST_TIMES_BASELINE = (1.6, 1.6, 3, 1.25)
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
              if not name.startswith(SAX) or operation == "select"}
    samples: Samples = {key: [] for key in counts}
    for _ in range(ROUNDS):
        turns = [{key: clients[key[0]].microseconds_each(key[1], count)
                  for key, count in counts.items()} for _ in range(TURNS)]
        for key, rounds in samples.items():
            rounds.append(statistics.mean(turn[key] for turn in turns))
    return samples


def print_head(title: str) -> None:
    print()
    print_row(title, (operation.capitalize() for operation in OPERATIONS))
    print("|---" * (1 + len(OPERATIONS)) + "|")


def print_row(title: str, cells: Iterable[str]) -> None:
    print("| " + " | ".join((title, *cells)) + " |")


def ratios_of(samples: Samples, names: Iterable[str], baselines: Iterable[str]) -> List[float]:
    return [median_ratio(samples[name, operation], samples[baseline, operation])
            for operation, name, baseline in zip(OPERATIONS, names, baselines)]


def print_times(samples: Samples, names: Iterable[str]) -> None:
    print_head("CPU time in microseconds")
    for name in names:
        print_row(name, (f"{statistics.median(samples[name, operation]):,.1f}"
                         if (name, operation) in samples else "" for operation in OPERATIONS))


def print_ratios(samples: Samples) -> List[str]:
    """Returns the targets that they miss."""
    print_head("Ratio")
    ratios = ratios_of(samples, repeat(OURS), BASELINES)
    print_row("sdbshard to libcurl", map("{:.2f}".format, ratios))
    missed = [f"{operation} is {ratio:.2f} times libcurl, not at most {most}"
              for operation, ratio, most in zip(OPERATIONS, ratios, AT_MOST_TIMES_BASELINE)
              if ratio > most]

    ratios = ratios_of(samples, repeat(OURS + OVER_TLS), (name + OVER_TLS for name in BASELINES))
    print_row("sdbshard to libcurl" + OVER_TLS, map("{:.2f}".format, ratios))

    for name, targets in AT_LEAST_CHEAPER.items():
        ratios = ratios_of(samples, repeat(name), repeat(OURS))
        print_row(f"{name} to sdbshard", map("{:.1f}".format, ratios))
        missed += [f"{operation} is {ratio:.1f} times cheaper than in {name}, not at least {least}"
                   for operation, ratio, least in zip(OPERATIONS, ratios, targets) if ratio < least]
    return missed


def c_clients(server: Server) -> Dict[str, List[object]]:
    return {OURS: [BIN / "client_sdbshard", server.url, *ATTRIBUTE_ARGUMENTS],
            CURL: [BIN / "client_curl", server.url, server.folder],
            SAX: [BIN / "client_curl", server.url, server.folder, "sax"]}


def main() -> None:
    with canned_server(latency_ms=0) as plain, canned_server(latency_ms=0, tls=True) as secure, \
            contextlib.ExitStack() as stack:
        commands = {
            **c_clients(plain),
            GO: [BIN / "client_go", plain.url, *ATTRIBUTE_ARGUMENTS],
            BOTO3: [sys.executable, Path(__file__).with_name("client_boto3.py"), plain.url],
        }
        clients = {name: stack.enter_context(Client(*command))
                   for name, command in commands.items()}
        for name, command in c_clients(secure).items():
            clients[name + OVER_TLS] = stack.enter_context(
                Client(*command, variables=secure.variables))
        samples = measure(clients)

    print(f"Medians of {ROUNDS} rounds, as the tables of docs/performance.md:")
    print_times(samples, clients)
    missed = print_ratios(samples)
    print("\nTargets missed:", "; ".join(missed) or "none")


if __name__ == "__main__":
    main()
