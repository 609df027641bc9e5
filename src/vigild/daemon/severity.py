"""An alert's severity, once the fleet and the `[[severity]]` rules have had their say."""

from collections.abc import Sequence

import msgspec

from vigild.config.paging import SeverityRule
from vigild.config.patterns import matches
from vigild.daemon.message import Message, rank, worse
from vigild.detection.results import Severity


def graded(alert: Message, rules: Sequence[SeverityRule], silent: str | None = None) -> Severity:
    """`silent` is the whole device or table that has stopped. A rule for a part is none for the whole."""
    if not alert.in_open_incident:
        return alert.severity
    own = _ruled(alert, rules, [alert.stream])
    if silent is None:
        return own
    whole = _ruled(msgspec.structs.replace(alert, severity="critical"), rules, [silent, f"{silent}/"])
    return whole if silent == alert.stream else worse(own, whole)


def _ruled(alert: Message, rules: Sequence[SeverityRule], names: list[str]) -> Severity:
    for rule in rules:
        if any(matches(name, rule.stream) for name in names) and _applies(rule, alert):
            return rule.severity or min(alert.severity, rule.at_most or "critical", key=rank)
    return alert.severity


def _applies(rule: SeverityRule, alert: Message) -> bool:
    label = alert.label or (alert.diagnosis.name if alert.diagnosis else None)
    # Any deviating feature can raise an alert, but a noisy one must not hush the others.
    raises = rule.severity is not None and rank(rule.severity) >= rank(alert.severity)
    features = alert.features if raises else alert.features[:1]
    return (
        matches(alert.kind, rule.kind)
        and (rule.label is None or (label is not None and matches(label, rule.label)))
        and (rule.feature is None or any(matches(feature.name, rule.feature) for feature in features))
        and all(key in alert.tags and matches(alert.tags[key], value) for key, value in rule.tags.items())
    )
