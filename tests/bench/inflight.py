"""CPU time and memory with many slow requests: a loop beside libcurl's socket interface."""

import statistics
import time
from typing import List, Tuple

from canned import ATTRIBUTE_ARGUMENTS, BIN, ROUNDS, Client, canned_server, median_ratio

IN_FLIGHT = 512
LATENCY_MS = 100
REQUESTS = 10 * IN_FLIGHT
AT_MOST_TIMES_CURL = 1.5
AT_MOST_MEBIBYTES = 30


def run_round(client: Client, operation: str) -> Tuple[float, float]:
    """Returns the CPU microseconds for each request, and the requests a second."""
    start = time.monotonic()
    cost = client.microseconds_each(operation, REQUESTS, IN_FLIGHT)
    return cost, REQUESTS / (time.monotonic() - start)


def compare(ours: Client, curl: Client, operation: str) -> float:
    # The first round opens the connections, and does not count.
    rounds = [(*run_round(ours, operation), *run_round(curl, operation))
              for _ in range(1 + ROUNDS)][1:]
    our_costs, our_rates, curl_costs, curl_rates = zip(*rounds)
    ratio = median_ratio(our_costs, curl_costs)
    print(f"{operation}: {statistics.median(our_costs):.1f} microseconds of CPU at "
          f"{statistics.median(our_rates):,.0f} a second; bare libcurl "
          f"{statistics.median(curl_costs):.1f} at {statistics.median(curl_rates):,.0f}: "
          f"{ratio:.2f} times (at most {AT_MOST_TIMES_CURL})")
    return ratio


def main() -> None:
    print(f"{IN_FLIGHT} requests in flight at {LATENCY_MS} ms, median of {ROUNDS} rounds:")
    with canned_server(LATENCY_MS) as server, \
            Client(BIN / "client_sdbshard", server.url, *ATTRIBUTE_ARGUMENTS) as ours, \
            Client(BIN / "client_curl", server.url, server.folder) as curl:
        missed: List[str] = [operation for operation in ("put", "get")
                             if compare(ours, curl, operation) > AT_MOST_TIMES_CURL]
        print(f"peak resident memory: {ours.peak_mebibytes():.1f} MiB (at most "
              f"{AT_MOST_MEBIBYTES}); bare libcurl {curl.peak_mebibytes():.1f} MiB")
        if ours.peak_mebibytes() > AT_MOST_MEBIBYTES:
            missed.append("memory")
    print("Targets missed:", ", ".join(missed) or "none")


if __name__ == "__main__":
    main()
