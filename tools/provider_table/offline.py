"""Settings with which each provider starts without a cloud, and the loopback server that they point at."""

import base64
import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

_UUID = "00000000-0000-4000-8000-00000000a2e1"

# Settings that providers copy into plans. No provider has these values as defaults.
TELLTALES = {
    "aws": {"region": "eu-west-3"},
    "google": {"project": "telltale-project", "region": "europe-west9", "zone": "europe-west8-c"},
    "azurerm": {"subscription_id": _UUID},
    "azuread": {"tenant_id": _UUID},
    "github": {"owner": "telltale-owner"},
}

# Grafana plans a product's types only if that product is set up.
_GRAFANA_APIS = ("cloud_provider", "connections_api", "fleet_management", "k6", "oncall", "sm")
_GRAFANA_URLS = ("url", "cloud_api_url", "frontend_o11y_api_url", *(f"{api}_url" for api in _GRAFANA_APIS))
_GRAFANA_TOKENS = (
    "cloud_access_policy_token",
    "fleet_management_auth",
    "frontend_o11y_api_access_token",
    *(f"{api}_access_token" for api in _GRAFANA_APIS),
)


def settings(provider: str, url: str) -> dict[str, Any]:
    """The provider block. It holds the names of every release; those that one lacks are dropped."""
    skipped = ("credentials_validation", "requesting_account_id", "metadata_api_check", "get_ec2_platforms")
    azure = {"tenant_id": _UUID, "use_cli": False, "use_msi": True, "msi_endpoint": f"{url}/token"}
    port = int(url.rpartition(":")[2])
    blocks: dict[str, dict[str, Any]] = {
        "aws": {"access_key": "mock", "secret_key": "mock", "max_retries": 1} | {f"skip_{n}": True for n in skipped},
        "google": {"access_token": "mock"},
        "azurerm": azure | {"features": [{}], "skip_provider_registration": True},
        "azuread": azure,
        "kubernetes": {"host": url},
        "kubectl": {"host": url, "load_config_file": False, "apply_retry_count": 1},
        "helm": {"kubernetes": {"host": url}},
        # Left to itself, it would use the socket of this machine's daemon, which no network namespace hides.
        "docker": {"host": f"tcp://127.0.0.1:{port}", "disable_docker_daemon_check": True},
        "dns": {"update": [{"server": "127.0.0.1", "port": port}]},
        "github": {"base_url": f"{url}/"},
        "gitlab": {"base_url": url, "token": "mock", "early_auth_check": False},
        "grafana": {"auth": "mock", "retries": 0, "stack_id": 1}
        | dict.fromkeys(_GRAFANA_URLS, url)
        | dict.fromkeys(_GRAFANA_TOKENS, "mock:mock"),
        "keycloak": {"url": url, "client_id": "mock", "client_secret": "mock", "initial_login": False},
        "postgresql": {"host": "127.0.0.1", "port": port, "expected_version": "16.0.0", "sslmode": "disable"},
        "vault": {"address": url, "token": "mock", "max_retries": 0, "vault_version_override": "1.20.0"}
        | {"skip_child_token": True, "skip_get_vault_version": True},
        "oci": {"auth": "ApiKey", "region": "eu-paris-1", "disable_auto_retries": True}
        | dict.fromkeys(("tenancy_ocid", "user_ocid", "fingerprint"), "mock"),
    }
    if provider == "oci":
        blocks[provider]["private_key"] = subprocess.check_output(["openssl", "genrsa", "2048"], text=True)
    return blocks.get(provider, {}) | TELLTALES.get(provider, {})


def lay_out_files(home: Path) -> None:
    """What providers read while they plan, under the names that the samples use."""
    for name in ("sample-chart", "other-chart"):
        (home / name).mkdir()
        (home / name / "Chart.yaml").write_text(f"{{apiVersion: v2, name: {name}, version: 1.0.0-sample}}")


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
        # It answers one request at a time, and idle threads would only spin.
        "GOMAXPROCS": "1",
    }


@contextmanager
def mock_cloud() -> Iterator[str]:
    """The URL of a server that hands Azure's providers a token, and refuses everything else."""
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
