"""The `[mqtt]` table."""

import msgspec


class BrokerSettings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    url: str
