"""Settings with which each provider starts without a cloud, and the loopback server that they point at."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

_UUID = "00000000-0000-4000-8000-00000000a2e1"

# Settings that providers copy into plans. No provider has these values as defaults.
TELLTALES = {
    "aws": {"region": "eu-west-3"},
    "google": {"project": "telltale-project", "region": "europe-west9", "zone": "europe-west8-c"},
    "azurerm": {"subscription_id": _UUID},
}


def settings(provider: str, url: str) -> dict[str, Any]:
    """The provider block. It holds the names of every release; those that one lacks are dropped."""
    skipped = ("credentials_validation", "requesting_account_id", "metadata_api_check", "get_ec2_platforms")
    blocks: dict[str, dict[str, Any]] = {
        "aws": {"access_key": "mock", "secret_key": "mock", "max_retries": 1} | {f"skip_{n}": True for n in skipped},
        "google": {"access_token": "mock"},
        "azurerm": {
            "features": [{}],
            "tenant_id": _UUID,
            "use_cli": False,
            "use_msi": True,
            "msi_endpoint": f"{url}/token",
            "skip_provider_registration": True,
        },
        "kubernetes": {"host": url},
    }
    return blocks.get(provider, {}) | TELLTALES.get(provider, {})


def environment(url: str, home: str) -> dict[str, str]:
    """All that a provider inherits, so that it finds nobody's credentials."""
    return {
        "HOME": home,
        "TMPDIR": home,
        # A proxy that refuses fails at once, where a failed DNS look-up is retried for minutes.
        "HTTPS_PROXY": url,
        "HTTP_PROXY": url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "ARM_PROVIDER_ENHANCED_VALIDATION": "false",
        "CHECKPOINT_DISABLE": "1",
        "TF_LOG_SDK": "off",
        "GOGC": "400",
    }


@contextmanager
def mock_cloud() -> Iterator[str]:
    """The URL of a server that hands azurerm a token, and refuses everything else."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if not self.path.startswith("/token"):
            self.send_error(403)
            return
        claims = json.dumps({"oid": _UUID, "tid": _UUID, "appid": _UUID}).encode()
        token = f"e30.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.e30"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"access_token": token, "token_type": "Bearer", "expires_in": "86400"}).encode())

    def do_CONNECT(self) -> None:
        self.send_error(403)

    def log_message(self, format: str, *args: Any) -> None:
        pass
