"""The system's Firefox, kept to loopback and driven through its own Marionette port.

Playwright drives only its own build, and Debian has no geckodriver.
"""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.servers import free_port, running, wait_for

ENTER = "\ue007"


def _preferences(port):
    nowhere = free_port()  # Whatever is not on loopback goes to a proxy that is not there.
    return {
        "marionette.port": port,
        "network.proxy.type": 1,
        **{f"network.proxy.{scheme}": "127.0.0.1" for scheme in ("http", "ssl")},
        **{f"network.proxy.{scheme}_port": nowhere for scheme in ("http", "ssl")},
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
        "network.dns.disabled": True,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "app.update.enabled": False,
        "datareporting.policy.dataSubmissionEnabled": False,
        "toolkit.telemetry.enabled": False,
    }


class Firefox:
    def __init__(self, wire):
        self._wire = wire
        self._receive()
        self.call("NewSession", timeouts={"implicit": 30_000})

    def _receive(self):
        length = b"".join(iter(lambda: self._wire.read(1) or b":", b":"))
        return json.loads(self._wire.read(int(length)))

    def call(self, command, **parameters):
        request = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._wire.write(b"%d:%s" % (len(request), request))
        self._wire.flush()
        *_, error, result = self._receive()
        assert not error, error["message"]
        return result and result.get("value")

    def find(self, selector):
        return self.call("FindElement", using="css selector", value=selector)

    def on(self, selector, command, **parameters):
        [element] = self.find(selector).values()
        return self.call(command, id=element, **parameters)

    def wait_for_text(self, selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        wait_for(lambda: text in self.call("ExecuteScript", script=script, args=[selector]))

    def drag(self, selector, pixels):
        self.call("ExecuteScript", script="arguments[0].scrollIntoView()", args=[self.find(selector)])
        moves = [{"type": "pointerMove", "origin": self.find(selector), "x": x, "y": 0} for x in (0, pixels)]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        actions = [moves[0], down, moves[1], up]
        self.call("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])


@contextmanager
def firefox(profile):
    port = free_port()
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _preferences(port).items())
    (profile / "user.js").write_text("".join(lines))
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    options = "--headless", "--marionette", "--no-remote", "--profile", profile
    with (
        running(program, *options, port=port, stderr=subprocess.DEVNULL),
        socket.create_connection(("127.0.0.1", port), 60) as connection,
        connection.makefile("rwb") as wire,
    ):
        yield Firefox(wire)
