"""client_boto3.py URL: the workload of canned.py, through boto3."""

import sys

from canned import boto3_calls
from mock_process import boto3_client


def main() -> None:
    calls = boto3_calls(boto3_client(sys.argv[1]))
    for line in sys.stdin:
        operation, count, _ = line.split()
        for _repeat in range(int(count)):
            calls[operation]()
        print("done", flush=True)


if __name__ == "__main__":
    main()
