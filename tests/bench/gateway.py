"""The gateway: puts a second on throttled domains, memory for connections, and CPU beside nginx."""

import contextlib
import resource
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Dict, Iterator, List, Mapping, NamedTuple, Tuple
from urllib.parse import quote, urlencode, urlsplit

from canned import ATTRIBUTES, BIN, ROUNDS, Client, canned_server, mebibytes, median_ratio
from gateway_process import GatewayProcess
from mock_process import PATIENCE_S, MockProcess

WRITE_RATE = 25
WARM_UP_SECONDS = 10
SECONDS = 20

HELD_CONNECTIONS = 5000
MOST_MEGABYTES = 200

CPU_CONNECTIONS = 32
CPU_REQUESTS = 4000  # in each round
CANNED_NAMES = 250  # the numbers that the canned counter has given out
MOST_TIMES_NGINX = 3

NGINX_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    keepalive_requests 1000000000;
    upstream simpledb {{
        server {upstream};
        keepalive {connections};
        keepalive_requests 1000000000;
    }}
    server {{
        listen 127.0.0.1:{port};
        location / {{
            proxy_pass http://simpledb;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
        }}
    }}
}}
"""


class Load(NamedTuple):
    domains: int
    connections: int
    target: int  # puts a second


LOADS = (Load(1, 64, 500), Load(8, 512, 3000))


def form(action: str, parameters: Mapping[str, str]) -> str:
    """In signing order, up to the item's name."""
    pairs = sorted({"Action": action, "DomainName": "bench", **parameters}.items())
    return f"&{urlencode(pairs, quote_via=quote)}&ItemName="


def load_client(url: str, names: int = sys.maxsize) -> Client:
    pairs = {f"Attribute.{number}.{field}": text
             for number, (name, value) in enumerate(ATTRIBUTES.items(), 1)
             for field, text in (("Name", name), ("Value", value), ("Replace", "true"))}
    return Client(BIN / "gateway_client", url, names, form("PutAttributes", pairs),
                  form("GetAttributes", {"ConsistentRead": "true"}))


@contextlib.contextmanager
def throttled_gateway(domains: int, *flags: str) -> Iterator[GatewayProcess]:
    with MockProcess("--write-rate", str(WRITE_RATE), "--latency-ms", "20") as mock, \
            GatewayProcess(mock.url, "--create-tables", str(domains), *flags) as gateway:
        with contextlib.closing(gateway.boto3_client()) as sdb:
            sdb.create_domain(DomainName="bench")
        yield gateway


def puts_a_second(load: Load, expected: int, *flags: str) -> float:
    """The expected rate only sets how many puts are timed."""
    with throttled_gateway(load.domains, *flags) as gateway, load_client(gateway.url) as client:
        client.perform("put", expected * WARM_UP_SECONDS, load.connections)
        start = time.monotonic()
        client.perform("put", expected * SECONDS, load.connections)
        return expected * SECONDS / (time.monotonic() - start)


def report_puts() -> Iterator[str]:
    """Each report yields the targets that were missed."""
    print(f"Single puts a second, at {WRITE_RATE} requests a second for each domain")
    for load in LOADS:
        title = f"{load.domains} domain(s), {load.connections} connections"
        combined = puts_a_second(load, load.target)
        plain = puts_a_second(load, load.domains * WRITE_RATE, "--no-combining")
        print(f"  {title}: {combined:,.0f} (at least {load.target:,}); "
              f"{plain:,.0f} without combining")
        if combined < load.target:
            yield f"puts on {load.domains} domain(s)"


def report_memory() -> Iterator[str]:
    with throttled_gateway(8) as gateway, load_client(gateway.url) as client:
        client.perform("get", HELD_CONNECTIONS, HELD_CONNECTIONS)
        held, peak = (mebibytes(gateway.process.pid, field) * 2**20 / 1e6
                      for field in ("VmRSS", "VmHWM"))
    print(f"Resident memory with {HELD_CONNECTIONS:,} connections that have each made a request: "
          f"{held:.0f} MB (at most {MOST_MEGABYTES}); {peak:.0f} MB at its peak")
    if held > MOST_MEGABYTES:
        yield "memory"


@contextlib.contextmanager
def nginx(upstream_url: str) -> Iterator[Tuple[str, int]]:
    """Gives the URL and the process ID of a plain proxy that keeps its connections alive."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not program:
        raise SystemExit("This benchmark needs nginx; install the package nginx-light.")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with tempfile.TemporaryDirectory() as prefix:
        Path(prefix, "nginx.conf").write_text(NGINX_CONFIGURATION.format(
            upstream=urlsplit(upstream_url).netloc, connections=CPU_CONNECTIONS, port=port))
        command = [program, "-p", prefix, "-c", "nginx.conf", "-e", "stderr"]
        with subprocess.Popen(command) as process:
            try:
                deadline = time.monotonic() + PATIENCE_S
                while not Path(prefix, "nginx.pid").exists():  # written once it listens
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise SystemExit("nginx did not start")
                    time.sleep(0.01)
                yield f"http://127.0.0.1:{port}/", process.pid
            finally:
                process.terminate()


def measure_cpu() -> Dict[Tuple[str, str], List[float]]:
    """By server and operation, one for each round. They take turns, so all meet the same noise."""
    samples: Dict[Tuple[str, str], List[float]] = {}
    with canned_server(latency_ms=0) as upstream, GatewayProcess(upstream.url) as gateway, \
            nginx(upstream.url) as (nginx_url, nginx_pid), \
            load_client(gateway.url, CANNED_NAMES) as to_gateway, \
            load_client(nginx_url, CANNED_NAMES) as to_nginx:
        servers = {"gateway": (to_gateway, gateway.process.pid), "nginx": (to_nginx, nginx_pid)}
        for _ in range(1 + ROUNDS):
            for operation in "get", "put":
                for name, (client, pid) in servers.items():
                    samples.setdefault((name, operation), []).append(
                        client.microseconds_each(operation, CPU_REQUESTS, CPU_CONNECTIONS, pid))
    return {key: rounds[1:] for key, rounds in samples.items()}  # the first was a warm-up


def report_cpu() -> Iterator[str]:
    samples = measure_cpu()
    print(f"CPU microseconds for each request, median of {ROUNDS} rounds")
    for operation in "get", "put":
        ours, theirs = samples["gateway", operation], samples["nginx", operation]
        ratio = median_ratio(ours, theirs)
        print(f"  {operation}: gateway {statistics.median(ours):.1f}, "
              f"nginx {statistics.median(theirs):.1f}; "
              f"{ratio:.2f} times (at most {MOST_TIMES_NGINX})")
        if ratio > MOST_TIMES_NGINX:
            yield f"CPU for a {operation}"


# CPU comes last, since it pins this process to one core.
REPORTS = {"puts": report_puts, "memory": report_memory, "cpu": report_cpu}


def main() -> None:
    """Arguments, if there are any, name the reports to make."""
    wanted = sys.argv[1:] or list(REPORTS)
    if not set(wanted) <= set(REPORTS):
        raise SystemExit(f"usage: gateway.py [{' | '.join(REPORTS)}]...")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    missed = [target for name, report in REPORTS.items() if name in wanted for target in report()]
    print("Targets missed:", ", ".join(missed) or "none")


if __name__ == "__main__":
    main()
