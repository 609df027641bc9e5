"""Home Assistant's core with only its MQTT integration, in its own Python: FOLDER BROKER_PORT.

It prints a line of JSON for each change of an entity, and for each warning in its log.
"""

import asyncio
import json
import logging
import sys
from types import MappingProxyType

from homeassistant import bootstrap, config_entries, core, loader


def say(**facts):
    print(json.dumps(facts), flush=True)


class Complaints(logging.Handler):
    def emit(self, record):
        say(logger=record.name, complaint=self.format(record))


@core.callback
def changed(event):
    state = event.data["new_state"]
    say(entity=event.data["entity_id"], state=state and state.state)


async def main(folder, port):
    logging.getLogger().addHandler(Complaints(logging.WARNING))
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.config.components.update({"http", "file_upload"})
    hass.bus.async_listen("state_changed", changed)
    entry = config_entries.ConfigEntry(
        domain="mqtt",
        title="test",
        data={"broker": "127.0.0.1", "port": port, "protocol": "5"},
        options={},
        source="user",
        version=2,
        minor_version=1,
        unique_id=None,
        discovery_keys=MappingProxyType({}),
        subentries_data=None,
    )
    await hass.config_entries.async_add(entry)
    await hass.async_start()
    say(ready=entry.state.value)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
