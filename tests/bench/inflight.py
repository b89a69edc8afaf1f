"""CPU time and memory with many slow requests: a loop beside libcurl's socket interface."""

import statistics

from canned import ATTRIBUTE_ARGUMENTS, BIN, ROUNDS, Client, canned_server, median_ratio

IN_FLIGHT = 512
LATENCY_MS = 100
REQUESTS = 10 * IN_FLIGHT
AT_MOST_TIMES_CURL = 1.5
AT_MOST_MEBIBYTES = 30


def compare(ours: Client, curl: Client, operation: str) -> float:
    # The first round opens the connections, and does not count.
    rounds = [[client.microseconds_each(operation, REQUESTS, IN_FLIGHT) for client in (ours, curl)]
              for _ in range(1 + ROUNDS)][1:]
    our_costs, curl_costs = zip(*rounds)
    ratio = median_ratio(our_costs, curl_costs)
    print(f"| CPU time for a {operation} | {statistics.median(our_costs):.1f} µs | "
          f"{statistics.median(curl_costs):.1f} µs | {ratio:.2f} |")
    return ratio


def main() -> None:
    print(f"{IN_FLIGHT} requests in flight at {LATENCY_MS} ms, medians of {ROUNDS} rounds:\n")
    print("| Figure | sdbshard | Bare libcurl | Ratio |\n|---|---|---|---|")
    with canned_server(LATENCY_MS) as server, \
            Client(BIN / "client_sdbshard", server.url, *ATTRIBUTE_ARGUMENTS) as ours, \
            Client(BIN / "client_curl", server.url, server.folder) as curl:
        missed = [f"{operation} is over {AT_MOST_TIMES_CURL} times libcurl"
                  for operation in ("put", "get")
                  if compare(ours, curl, operation) > AT_MOST_TIMES_CURL]
        our_peak, curl_peak = ours.peak_mebibytes(), curl.peak_mebibytes()
    print(f"| Peak resident memory | {our_peak:.1f} MiB | {curl_peak:.1f} MiB | "
          f"{our_peak / curl_peak:.2f} |")
    if our_peak > AT_MOST_MEBIBYTES:
        missed.append(f"memory is over {AT_MOST_MEBIBYTES} MiB")
    print("\nTargets missed:", "; ".join(missed) or "none")


if __name__ == "__main__":
    main()
