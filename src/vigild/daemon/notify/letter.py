"""What a notification says."""

from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:  # The sender's process needs none of the daemon.
    from vigild.daemon.situations.report import Report

TYPES = {"info": "info", "warning": "warning", "critical": "failure"}  # Apprise's words.


class Letter(msgspec.Struct):
    """All letters of one situation have the same `key`."""

    key: str
    type: str
    title: str
    body: str


def letter_of(report: Report) -> Letter:
    """What matters most comes first, since some services cut a long text."""
    resolved = report.kind == "resolved"
    others = f" and more, {report.count:,} streams in all" if report.count > 1 else ""
    title = f"{'Resolved' if resolved else report.severity.capitalize()}: {report.cause.name}{others}"
    ending = "This is silenced: " if report.silenced else "This is over: "
    lines = [ending + report.summary if resolved else report.summary]
    lines += [f"Runbook: {report.runbook}"] if report.runbook else []
    lines += [report.link] if report.link else []
    if tags := [f"{key}={value}" for key, value in report.worst[0].tags.items() if key != "description"]:
        lines.append(", ".join(tags))
    lines += [f"Also {excerpt.sentence}" for excerpt in report.worst[1:]]
    return Letter(
        f"vigild/{report.node}/{report.situation}"[-255:],
        "success" if resolved else TYPES[report.severity],
        f"{title} ({report.node}, situation {report.situation})",
        "\n".join(lines),
    )
