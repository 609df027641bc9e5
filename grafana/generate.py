"""Write the dashboards in grafana/dashboards. Run as `python -m grafana.generate`."""

import json
from pathlib import Path

from grafana_foundation_sdk.builders import common, dashboard
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model

from grafana.panels import LEAST_STEP, SOURCE, graph, listing, number, thresholds, timeline, variable, words

FOLDER = Path(__file__).with_name("dashboards")

# Names stay text in an escaped pattern within a raw string. Only a backtick could end that string,
# and Grafana has no format that escapes one, so such names are not offered.
HOST = "instance=~`${host:regex}`"
STREAM = f"{HOST}, stream=~`${{stream:regex}}`"
HOSTS = 'label_values(vigild_build_info{instance!~".*`.*"}, instance)'
STREAMS = f'label_values(vigild_categories{{{HOST}, stream!~".*`.*"}}, stream)'

SEVERITIES = words(("quiet", "green"), ("info", "blue"), ("warning", "orange"), ("critical", "red"))
FULL_NAME = "{{instance}} {{stream}}"


def peak(metric: str) -> str:
    """Keep short events visible when zoomed out."""
    return f"max_over_time({metric}{{{STREAM}}}[$__interval])"


def board(name: str, many: bool) -> dashboard.Dashboard:
    others = dashboard.DashboardLink("vigild").type(model.DashboardLinkType.DASHBOARDS).tags(["vigild"])
    return (
        dashboard.Dashboard(f"vigild {name}")
        .uid(f"vigild-{name}")
        .tags(["vigild"])
        .time("now-6h", "now")
        .refresh("30s")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .link(others.keep_time(True))
        .with_variable(dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"))
        .with_variable(variable("host", HOSTS, many))
        .with_variable(variable("stream", STREAMS, many))
    )


def fleet() -> dashboard.Dashboard:
    link = {
        "title": "Open this stream",
        "url": "/d/vigild-stream?${__url_time_range}&${datasource:queryparam}"
        "&var-host=${__data.fields.Host:percentencode}&var-stream=${__data.fields.Stream:percentencode}",
    }
    latest = (
        listing(
            "Latest alert of each stream",
            f"sort_desc(topk(100, vigild_last_alert_timestamp_seconds{{{STREAM}}} * 1000))",
            {
                "Value": "When",
                "instance": "Host",
                "stream": "Stream",
                "severity": "Severity",
                "kind": "Kind",
                "label": "State",
                "feature": "Main feature",
            },
        )
        .override_by_name("When", [model.DynamicConfigValue("unit", "dateTimeFromNow")])
        .override_by_name("Stream", [model.DynamicConfigValue("links", [link])])
    )
    described = f"on (instance, situation) group_left (cause, summary, link) vigild_situation_info{{{HOST}}}"
    situations = listing(
        "Situations, open or just ended",
        f"sort_desc((vigild_situation_severity{{{HOST}}} > 0) * {described})",
        {
            "Value": "Severity",
            "instance": "Host",
            "cause": "Likely cause",
            "summary": "Summary",
            "link": "Link",
        },
    ).override_by_name("Severity", [model.DynamicConfigValue("mappings", SEVERITIES)])
    explorer = {"title": "Open in the explorer", "url": "${__value.raw}", "targetBlank": True}
    situations.override_by_name("Link", [model.DynamicConfigValue("links", [explorer])])
    incidents = timeline("Incidents", f"{peak('vigild_incident_severity')} > 0", FULL_NAME)
    # Ranking once over the whole range keeps the graph to ten lines.
    strangest = f"topk(10, max_over_time(vigild_score{{{STREAM}}}[$__range] @ end()))"
    hourly = f"sum by (severity) (increase(vigild_incidents_total{{{STREAM}}}[1h]))"
    daemons = f"and on (job, instance) vigild_build_info{{{HOST}}}"
    return (
        board("fleet", many=True)
        .with_panel(number("Open situations", f"sum(vigild_situations_open{{{HOST}}})", "red").span(3))
        .with_panel(number("Open incidents", f"sum(vigild_incident_open{{{STREAM}}})", "orange").span(3))
        .with_panel(number("Hosts down", f'sum(1 - up{{job="vigild", {HOST}}})', "red"))
        .with_panel(number("Collectors failing", f"sum(1 - vigild_collector_up{{{HOST}}})", "red"))
        .with_panel(number("Alerts waiting", f"sum(vigild_outbox_alerts{{{HOST}}})", "orange"))
        .with_panel(number("Streams", f"count(vigild_categories{{{STREAM}}})").span(3))
        .with_panel(number("Warming up", f"sum(vigild_warming_up{{{STREAM}}})", "blue").span(3))
        .with_panel(situations.no_value("None"))
        .with_panel(incidents.mappings(SEVERITIES).no_value("No incidents"))
        .with_panel(latest)
        .with_panel(graph("Highest scores", f"{peak('vigild_score')} and {strangest}", FULL_NAME))
        .with_panel(graph("Incidents in the past hour", hourly, "{{severity}}"))
        .with_panel(graph("Memory", f"process_resident_memory_bytes {daemons}", "{{instance}}").unit("bytes"))
        .with_panel(
            graph("CPU", f"rate(process_cpu_seconds_total[$__rate_interval]) {daemons}", "{{instance}}").unit(
                "percentunit"
            )
        )
    )


def stream() -> dashboard.Dashboard:
    def annotation(name: str, expression: str, colour: str) -> dashboard.AnnotationQuery:
        marks = dashboard.AnnotationQuery().name(name).datasource(SOURCE).icon_color(colour)
        return marks.expr(expression).step(LEAST_STEP)  # Before 2025, Grafana takes no variable here.

    def now(metric: str) -> str:
        return f"max({metric}{{{STREAM}}})"

    def rate(metric: str) -> str:
        return f"rate({metric}{{{STREAM}}}[$__rate_interval])"

    incidents = annotation("Incidents", f"{peak('vigild_incident_open')} > 0", "orange").title_format(
        "Incident"
    )
    alerts = (
        annotation("Alerts", f"{peak('vigild_last_alert_timestamp_seconds')} * 1000", "red")
        .use_value_for_time(True)
        .title_format("{{label}}")
        .text_format("Main feature: {{feature}}")
        .tag_keys("kind,severity")
    )
    score = (
        graph("Score against threshold", peak("vigild_score"), "score")
        .description("Above the line at 1, the state is unfamiliar.")
        .axis_soft_max(1.2)
        .thresholds(thresholds("transparent", "red"))
        .thresholds_style(common.GraphThresholdsStyleConfig().mode(style.GraphThresholdsStyleMode.DASHED))
    )
    features = (
        graph("Deviating features", peak("vigild_feature_deviation"), "{{feature}}")
        .description("The worst three while the state is unfamiliar, in tolerances.")
        .show_points(style.VisibilityMode.ALWAYS)
        .no_value("Nothing deviates")
    )
    collectors = timeline(
        "Collectors of this host",
        f"min_over_time(vigild_collector_up{{{HOST}}}[$__interval])",
        "{{collector}}",
        12,
    ).mappings(words(("failing", "red"), ("working", "green")))
    dropped = f"sum by (reason) (rate(vigild_dropped_samples_total{{{HOST}}}[$__rate_interval]))"
    return (
        board("stream", many=False)
        .annotations([incidents, alerts])
        .with_panel(number("Incident", now("vigild_incident_severity")).mappings(SEVERITIES))
        .with_panel(number("Score", now("vigild_score"), "orange").decimals(2))
        .with_panel(number("Category", now("vigild_category")).mappings(words(("none", "text"))))
        .with_panel(number("Categories", now("vigild_categories")))
        .with_panel(number("Warm-up", now("vigild_warmup_progress"), "green").unit("percentunit"))
        .with_panel(
            number("Silenced", now("vigild_silenced")).mappings(words(("no", "text"), ("yes", "blue")))
        )
        .with_panel(timeline("State", peak("vigild_state_info"), "{{label}}"))
        .with_panel(score)
        .with_panel(features)
        .with_panel(graph("Category growth", peak("vigild_categories"), "categories").decimals(0))
        .with_panel(graph("Samples a second", rate("vigild_samples_total"), "samples"))
        .with_panel(collectors)
        .with_panel(graph("Dropped a second on this host", dropped, "{{reason}}"))
    )


def render() -> dict[Path, str]:
    """The text of each dashboard's file."""
    return {
        FOLDER / f"{make.__name__}.json": json.dumps(make().build(), cls=JSONEncoder, indent=2) + "\n"
        for make in (fleet, stream)
    }


if __name__ == "__main__":
    for path, text in render().items():
        path.write_text(text)
