"""Throughput against the count of domains, on mocks that throttle. Also draws scaling.svg."""

import contextlib
import math
import os
import subprocess
from pathlib import Path
from typing import List, NamedTuple

from mock_process import MockProcess

BIN = Path(os.environ["SDBS_BIN_DIR"])
SECONDS = 60
WRITE_RATE = 25
ITEMS_PER_REQUEST = {"single": 1, "bulk": 25}


class Scenario(NamedTuple):
    mode: str
    domains: int
    processes: int = 1

    def limit(self) -> int:
        return self.domains * WRITE_RATE * ITEMS_PER_REQUEST[self.mode]


class Outcome(NamedTuple):
    scenario: Scenario
    rates: List[float]  # items a second, for each process
    throttled: float


SCENARIOS = ([Scenario("single", n) for n in (1, 3, 8, 32, 128)]
             + [Scenario("bulk", n) for n in (1, 3, 8, 16)] + [Scenario("single", 8, 4)])


def start(stack: contextlib.ExitStack, scenario: Scenario) -> List["subprocess.Popen[bytes]"]:
    url = stack.enter_context(
        MockProcess("--write-rate", str(WRITE_RATE), "--latency-ms", "20")).url
    subprocess.run([str(BIN / "sdbshard"), "--endpoint", url, "create", "t",
                    "--domains", str(scenario.domains)], check=True)
    command = [str(BIN / "scaling_client"), url, "t", scenario.mode, str(SECONDS)]
    return [stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            for _ in range(scenario.processes)]


def collect(scenario: Scenario, clients: List["subprocess.Popen[bytes]"]) -> Outcome:
    stored, requests, throttles = zip(*(map(int, client.communicate()[0].split())
                                        for client in clients))
    return Outcome(scenario, [count / (SECONDS / 2) for count in stored],
                   sum(throttles) / sum(requests))


def plot(outcomes: List[Outcome]) -> str:
    """Both axes are logarithmic, so that throughput in proportion to domains is a straight line."""
    def x(domains: float) -> int:
        return round(70 + 70 * math.log2(domains))

    def y(rate: float) -> int:
        return round(300 - 85 * math.log10(rate / 10))

    parts = ['<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 350" '
             'font-family="sans-serif" font-size="13">',
             '<rect width="600" height="350" fill="white"/>',
             '<text x="10" y="18">Items stored a second. Dashed lines are the limit.</text>',
             '<text x="315" y="342" text-anchor="middle">Domains</text>']
    for rate in 10, 100, 1000, 10000:
        parts += [f'<path d="M70 {y(rate)}H560" stroke="#ddd"/>',
                  f'<text x="60" y="{y(rate) + 4}" text-anchor="end">{rate:,}</text>']
    parts += [f'<text x="{x(2 ** n)}" y="320" text-anchor="middle">{2 ** n}</text>'
              for n in range(8)]
    for mode, colour in ("single", "#0072b2"), ("bulk", "#d55e00"):
        shown = [o for o in outcomes if o.scenario.mode == mode and o.scenario.processes == 1]
        ends = [f"{x(o.scenario.domains)} {y(o.scenario.limit())}" for o in (shown[0], shown[-1])]
        parts += [f'<path d="M{"L".join(ends)}" stroke="{colour}" stroke-dasharray="4"/>',
                  f'<text x="{x(5)}" y="{y(Scenario(mode, 4).limit()) + 16}" fill="{colour}">'
                  f'{mode} inserts</text>']
        parts += [f'<circle cx="{x(o.scenario.domains)}" cy="{y(o.rates[0])}" r="4" '
                  f'fill="{colour}"/>' for o in shown]
    return "\n".join(parts + ["</svg>\n"])


def run_together(scenarios: List[Scenario]) -> List[Outcome]:
    with contextlib.ExitStack() as stack:
        running = [start(stack, scenario) for scenario in scenarios]
        outcomes = list(map(collect, scenarios, running))
    return outcomes


def main() -> None:
    # Two waves, or the clients and mocks together would need more than two cores.
    outcomes = run_together(SCENARIOS[:5]) + run_together(SCENARIOS[5:])
    for scenario, rates, throttled in outcomes:
        shares = ", ".join(f"{rate:.0f}" for rate in rates)
        print(f"{scenario.mode:6} {scenario.domains:3} domains: {sum(rates):7.1f} items a second, "
              f"{sum(rates) / scenario.limit():6.1%} of the limit, {throttled:5.1%} throttled"
              + (f"; by process: {shares}" if scenario.processes > 1 else ""))
    picture = BIN.parent / "scaling.svg"
    picture.write_text(plot(outcomes))
    print(f"The plot is {picture}")


if __name__ == "__main__":
    main()
