import json
import re
from pathlib import Path

import jsonschema

from tests.daemon.test_alerts import SCHEMA
from vigild.config.broker import BrokerSettings
from vigild.config.settings import Limits
from vigild.config.stream import StreamSettings
from vigild.daemon.metrics import FAMILIES

DOCS = Path(__file__).parents[2] / "docs"


def undocumented(names, page):
    return set(names) - set(re.findall(r"`(\w+)", (DOCS / page).read_text()))


def test_every_metric_and_key_is_documented():
    assert not undocumented(FAMILIES, "alerts.md")
    for table in BrokerSettings, Limits, StreamSettings:
        assert not undocumented(table.__struct_fields__, "configuration.md")


def test_the_documented_alert_fits_the_schema():
    example = re.search(r"```json\n(.*?)```", (DOCS / "alerts.md").read_text(), re.DOTALL)[1]
    jsonschema.validate(json.loads(example), SCHEMA)
