"""Describe a state by a short rule, in words or for Prometheus."""

import re
import sys
from collections.abc import Callable
from json import dumps
from pathlib import Path

import msgspec

from vigild.cli.client import DEFAULT, Target, call
from vigild.cli.options import Json, StreamName
from vigild.cli.output import print_json, printable
from vigild.detection.diagnosis.rules import Condition, Rule, learn_rule
from vigild.detection.packing import unpack
from vigild.errors import UserError

RULE_FILE = """\
groups:
  - name: {group}
    rules:
      - alert: {alert}
        expr: {expression}
        labels:
          severity: warning
        annotations:
          summary: {summary}
"""


class Samples(msgspec.Struct):
    stream: str
    features: list[str]
    groups: bytes
    exported: bool


def explain(
    label: str | None = None,
    *,
    category: int | None = None,
    prometheus: Path | None = None,
    seed: int = 0,
    stream: StreamName = None,
    target: Target = DEFAULT,
    json: Json = False,
) -> None:
    """Learn a short AND/OR rule that describes a label or a category.

    Parameters
    ----------
    label
        The label to describe.
    category
        The category to describe, instead of a label.
    prometheus
        Also write the rule to this new file, as a Prometheus alerting rule.
    seed
        Seeds the search. The same seed and samples give the same rule.
    """
    samples = call(target, "labels.samples", Samples, stream=stream, name=label, category=category)
    try:
        rule = learn_rule(samples.features, unpack(samples.groups), seed)
    except ValueError as error:
        raise UserError(str(error)) from None
    subject = label or f"category {category}"
    if prometheus:
        _write(prometheus, rule_file(rule, subject, samples.stream))
        if not samples.exported:
            print("The rule cannot fire until this stream has a label: see vigild label.", file=sys.stderr)
    text = _joined(rule, _in_words, " AND ", " OR ")
    if json:
        about = {"stream": samples.stream, "label": label, "category": category, "rule": text}
        return print_json(about | msgspec.structs.asdict(rule))
    return print(
        f"{subject}: {text}\nPrecision {rule.precision:.0%} and recall {rule.recall:.0%}, on {rule.held_out} "
        f"samples of it and {rule.held_out_others} others that the rule was not fitted to."
    )


def _joined(rule: Rule, spell: Callable[[Condition], str], both: str, either: str) -> str:
    terms = [both.join(map(spell, conditions)) for conditions in rule.any_of]
    return terms[0] if len(terms) == 1 else either.join(f"({term})" for term in terms)


def _in_words(condition: Condition) -> str:
    return f"{printable(condition.feature)} {condition.operator} {condition.threshold:.15g}"


def rule_file(rule: Rule, subject: str, stream: str) -> str:
    def in_promql(condition: Condition) -> str:
        series = f"vigild_feature_value{{stream={_quoted(stream)},feature={_quoted(condition.feature)}}}"
        return f"max without (feature) ({series}) {condition.operator} {condition.threshold:.15g}"

    summary = f"{stream} looks like {subject}".replace("{{", '{{ "{{" }}')  # Annotations are templates.
    return RULE_FILE.format(
        group=_quoted(f"vigild {stream} {subject}"),
        alert="Vigild" + re.sub("[^A-Za-z0-9]", "", subject.title()),
        expression=_quoted(_joined(rule, in_promql, " and ", " or ")),
        summary=_quoted(summary),
    )


def _quoted(text: str) -> str:
    """A JSON string is a string in YAML and in PromQL too."""
    return dumps(text, ensure_ascii=False)


def _write(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
