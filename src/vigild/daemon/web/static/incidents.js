// The list of incidents, and the chosen one in full.
import { html } from "./dom.js";
import { count } from "./format.js";
import { badge, card, comparison, empty, namingForm, prose, stateChip, suggestName } from "./parts.js";

const KINDS = {
  new_category: "New state",
  rare_category: "Rare state",
  known_fault: "Known fault",
  overstay: "Overstay",
  no_data: "No data",
  capacity: "Out of capacity",
};

function statesOf({ alerts }, { states }) {
  return [...new Set(alerts.map(({ category }) => states.get(category)))].filter(Boolean);
}

function labelOf(incident, view) {
  const given = view.stream.labels.find(({ incidents }) => incidents.includes(incident.id));
  return (
    given?.name ??
    incident.alerts.find(({ label }) => label)?.label ??
    statesOf(incident, view).find(({ label }) => label)?.label
  );
}

function titleOf(incident, view) {
  const guess = incident.diagnosis && `${incident.diagnosis.name}?`;
  return labelOf(incident, view) ?? guess ?? KINDS[incident.alerts[0]?.kind] ?? "Resolved";
}

function length({ id, start, end }, { clock, stream }) {
  return end !== null ? clock.span(end - start) : id === stream.status.incident ? "open" : "ended";
}

function row(incident, view) {
  const [worst] = furthest(incident.alerts);
  return html(
    "button.row",
    { "data-incident": incident.id, "aria-current": incident === view.incident && "true" },
    html(`i.dot.${incident.severity}`, { title: incident.severity }),
    html(
      "span.grow",
      html("strong", titleOf(incident, view)),
      html("small", view.clock.at(incident.start), worst && ` · ${worst.name}`),
    ),
    incident.id === view.stream.status.incident
      ? badge(incident.severity, "open")
      : html("small", length(incident, view)),
  );
}

function diagnosis({ source, name, confidence, note, alternatives }) {
  const from = source === "label" ? "Recognised from your label" : "Suggested by a signature";
  return html(
    "div.diagnosis",
    html("small", `${from} · ${Math.round(100 * confidence)}% match`),
    html("strong", [name, ...alternatives].join(" or ")),
    note && html("p", prose(note)),
  );
}

/** Each feature at the alert where it was furthest from what was expected, worst first. */
function furthest(alerts) {
  const gap = ({ value, expected }) => Math.abs(value - expected);
  const readings = alerts.flatMap(({ features }) => features).sort((a, b) => gap(a) - gap(b));
  return [...new Map(readings.map((feature) => [feature.name, feature])).values()].sort(
    (a, b) => b.score - a.score,
  );
}

function detail(incident, view) {
  const { alerts } = incident;
  const features = furthest(alerts);
  const states = statesOf(incident, view);
  const suggestion =
    labelOf(incident, view) ?? incident.diagnosis?.name ?? suggestName(features, `incident ${incident.id}`);
  return html(
    "article.detail",
    { "data-key": `${view.stream.name} ${incident.id}` },
    html("div.heading", html("h3", titleOf(incident, view)), badge(incident.severity)),
    html("p.muted", `Incident ${incident.id} · ${view.clock.at(incident.start)} · ${length(incident, view)}`),
    incident.diagnosis ? diagnosis(incident.diagnosis) : html("p", alerts[0]?.summary),
    features.length > 0 && comparison(features.slice(0, 5), ["Observed", "Expected"]),
    html("div.chips", states.map(stateChip)),
    view.live && features.length > 0 && namingForm("incident", incident.id, suggestion, view),
    html(
      "details.alerts",
      html(
        "summary",
        count(incident.count, "alert"),
        incident.count > alerts.length && `, ${alerts.length} shown`,
      ),
      alerts.map(({ kind, time, summary }) =>
        html("p", html("small", `${view.clock.at(time)} · ${KINDS[kind]}`), summary),
      ),
    ),
  );
}

export function incidents(view) {
  const { incidents, status } = view.stream;
  if (!incidents.length) {
    const why = status.warming_up
      ? "Alerts begin when the warm-up ends."
      : "Nothing unfamiliar has happened.";
    return card("incidents", "Incidents", null, empty("No incidents", why));
  }
  return card(
    "incidents",
    "Incidents",
    html("small", "Newest first"),
    html(
      "div.split",
      html(
        "div.scroll",
        html(
          "div.rows",
          incidents.slice(0, view.rows).map((incident) => row(incident, view)),
        ),
      ),
      detail(view.incident, view),
    ),
  );
}
