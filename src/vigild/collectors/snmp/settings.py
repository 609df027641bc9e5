"""An `snmp` table."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

import msgspec

from vigild.collectors.shared.fields.kinds import FieldSettings
from vigild.collectors.shared.polling.discovery import Target
from vigild.collectors.shared.polling.targets import check_targets
from vigild.config.stream import Duration


class SnmpSettings(FieldSettings, kw_only=True, frozen=True):
    host: str = ""
    hosts: tuple[str, ...] = ()
    file_sd: tuple[Path, ...] = ()
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 161
    interval: Duration = Duration(30)
    interfaces: tuple[str, ...] = ("*",)
    per: Literal["port", "device"] = "port"
    oids: dict[str, str] = msgspec.field(default_factory=dict)
    community_file: Path | None = None
    username: str | None = None
    auth: Literal["md5", "sha", "sha224", "sha256", "sha384", "sha512"] = "sha"
    password_file: Path | None = None
    privacy: Literal["none", "des", "aes", "aes192", "aes256", "aes192c", "aes256c"] = "aes"
    privacy_password_file: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_targets("host", self.host, self.hosts, self.file_sd)
        for address in self.hosts:
            self._host_and_port(address)
        if not self.username and (self.password_file or self.privacy_password_file):
            raise ValueError("passwords are for SNMP v3, which needs username")
        if self.username and self.community_file:
            raise ValueError("set username for SNMP v3 or community_file for v2c, not both")
        if not self.interfaces and not self.oids:
            raise ValueError("there is nothing to poll: set interfaces or oids")
        for name, oid in self.oids.items():
            if not re.fullmatch(r"\.?[0-2](\.[0-9]{1,10})+", oid):
                raise ValueError(f'write oids.{name} in numbers, like "1.3.6.1.2.1.25.1.6.0"')

    def _host_and_port(self, address: str) -> tuple[str, int]:
        bare_ipv6 = address.count(":") > 1 and "[" not in address
        parts = urlsplit(f"//[{address}]" if bare_ipv6 else f"//{address}")
        if not parts.hostname or parts.path or "@" in address:
            raise ValueError('write each host like "switch1", "switch1:1161" or "[2001:db8::1]:161"')
        return parts.hostname, parts.port or self.port

    def single(self, target: Target) -> tuple[str, Self]:
        host, port = self._host_and_port(target.address)
        alone = msgspec.structs.replace(self, host=host, port=port, hosts=(), file_sd=())
        return target.labels.get("instance", target.address), alone
