"""`vigild status`."""

from vigild.cli.client import DEFAULT, Target, call_in_parts
from vigild.cli.output import Facts, clock, print_json, print_rows


def status(*, target: Target = DEFAULT, json: bool = False) -> None:
    """Show the streams, and the health of the collectors, the broker and the state.

    Parameters
    ----------
    json
        Print the result as JSON.
    """
    facts, *further = call_in_parts(target, "operate.status", Facts)
    facts["streams"] += [stream for part in further for stream in part["streams"]]
    if json:
        return print_json(facts)
    print(f"{facts['node']}: {'running at ' + facts['url'] if facts['running'] else 'not running'}")
    print_rows(_health_rows(facts))
    if facts.get("situations"):
        print()
        print_situations(facts["situations"])
    if facts["streams"]:
        print()
        header = ["STREAM", "SAMPLES", "CATEGORIES", "SCORE", "INCIDENT", "STATE"]
        print_rows([header, *(_stream_row(stream, facts["running"]) for stream in facts["streams"])])
    if facts.get("followed"):
        print()
        print_rows([["FOLLOWED", "SCORE", "INCIDENT", "STATE"], *map(_followed_row, facts["followed"])])
    return None


def _followed_row(followed: Facts) -> list[str]:
    return [followed["name"], f"{followed['score']:.2f}", _incident(followed), followed["state"]]


def _incident(stream: Facts) -> str:
    return f"{stream['incident']} {stream['severity']}" if stream["incident"] else "-"


def print_situations(reports: list[Facts]) -> None:
    rows = [["SITUATION", "SEVERITY", "STREAMS", "SUMMARY"]]
    for report in reports:
        severity = "resolved" if report.get("kind") == "resolved" else report["severity"]
        rows.append([str(report["situation"]), severity, f"{report['count']:,}", report["summary"]])
    print_rows(rows)


def silence_span(silence: Facts) -> str:
    repeat = ", and every week" if silence["weekly"] else ""
    return f"from {clock(silence['start'])} until {clock(silence['end'])}{repeat}"


def _health_rows(facts: Facts) -> list[list[str]]:
    rows = [["state", facts["state_problem"] or facts["state_file"]]]
    if facts["settings_problem"]:
        rows.append(["settings", facts["settings_problem"]])
    rows += [["set aside", problem] for problem in facts.get("set_aside", {}).values()]
    if (broker := facts["broker"]) and facts["running"]:
        healthy = f"{'connected' if broker['connected'] else 'connecting'} to {broker['address']}"
        rows.append(["broker", f"{broker['cause']}: {broker['problem']}" if broker["cause"] else healthy])
    if (outbox := facts["outbox"])["alerts"]:
        rows.append(["outbox", f"{outbox['alerts']} waiting, the oldest for {outbox['oldest_age']:.0f} s"])
    for each in facts.get("silences", ()):
        rows.append([f"silence {each['pattern']}", f"{silence_span(each)}  {each['reason']}"])
    for worker in facts.get("workers", ()):
        share = f"{worker['partitions']} partitions, {worker['streams']:,} streams, at {worker['url']}"
        rows.append([f"worker {worker['name']}", share + (", coordinates" if worker["coordinator"] else "")])
    if facts.get("unowned"):
        rows.append(["without a worker", ", ".join(facts["unowned"])])
    for collector in facts["collectors"]:
        health = "finished" if collector["finished"] else "up" if collector["up"] else "starting"
        if collector.get("empty"):
            health += ", but gives no samples: see vigild check"
        rows.append([f"collector {collector['name']}", collector["problem"] or health])
        rows += [
            [f"target {name}", problem] for name, problem in collector.get("targets", {}).items() if problem
        ]
    for each in facts.get("notify", ()):
        waiting = f"{each['waiting']:,} waiting"
        rows.append(
            [f"notify {each['name']}", f"{waiting}: {each['problem']}" if each["problem"] else waiting]
        )
    return rows


def _stream_row(stream: Facts, running: bool) -> list[str]:
    state = stream["state"]
    if stream["warming_up"]:
        state += f" {stream['progress']:.0%} ({stream['lacks']})"
    if stream["silenced_until"]:
        state += f", silenced until {clock(stream['silenced_until'])}"
    if offset := stream.get("clock_offset"):
        state += f", its clock is {abs(offset) / 3600:g} h {'ahead' if offset > 0 else 'behind'}"
    if running and not stream["active"]:
        state = "not in the settings"
    numbers = [f"{stream['samples']:,}", str(stream["categories"]), f"{stream['score'] or 0:.2f}"]
    return [stream["name"], *numbers, _incident(stream), state]
