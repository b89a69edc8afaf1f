"""Certificates for a mock, and a stand-in for the system's store that holds them."""

import os
import subprocess
from pathlib import Path
from typing import Dict, Tuple

BUNDLE_READ = "store: the bundle is read"


def self_signed(folder: str, name: str = "IP:127.0.0.1") -> Tuple[str, str]:
    """Returns the paths of a new certificate for the name, and of its key."""
    cert, key = f"{folder}/cert.pem", f"{folder}/key.pem"
    subprocess.run(["openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", "/CN=mock",
                    "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                    "-addext", f"subjectAltName={name}", "-keyout", key, "-out", cert],
                   check=True, capture_output=True)
    return cert, key


def fake_store(folder: str, bundle: str, directory: str) -> Dict[str, str]:
    """Returns the variables that make these PEM texts the system's store for a program."""
    Path(folder, "bundle.pem").write_text(bundle)
    Path(folder, "directory").mkdir()
    Path(folder, "directory/cert.pem").write_text(directory)
    subprocess.run(["openssl", "rehash", f"{folder}/directory"], check=True, capture_output=True)
    library = Path(os.environ["SDBS_BIN_DIR"]).parent / "lib/libfake_store.so"
    return {"FAKE_STORE": folder, "LD_PRELOAD": str(library),
            "ASAN_OPTIONS": "verify_asan_link_order=0"}
