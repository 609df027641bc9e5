// The list of incidents, and the chosen one in full.
import { incidentLink } from "./address.js";
import { curves } from "./curves.js";
import { html } from "./dom.js";
import { count, grouped } from "./format.js";
import { namingForm, suggestName } from "./forms.js";
import { badge, card, comparison, dot, empty, prose, stateChip } from "./parts.js";

const ROW_STEPS = 3;

function statesOf({ alerts }, { states }) {
  return [...new Set(alerts.map(({ category }) => states.get(category)))].filter(Boolean);
}

function labelOf(incident, view) {
  const given = view.stream.labels.find(({ incidents }) => incidents.includes(incident.id));
  return (
    given?.name ??
    incident.label ??
    statesOf(incident, view).find(({ label, routine }) => label && !routine)?.label
  );
}

const titleOf = (incident, view) => labelOf(incident, view) ?? incident.title;
const isOpen = ({ id }, { stream }) => id === stream.status.incident;

function lengthOf({ start, end }, open, clock) {
  return end !== null ? clock.length(end - start) : open ? "open" : "unresolved";
}

/** An incident in a list. Each of its steps has its own time. */
export function incidentRow(incident, { title, open, clock, ...attributes }) {
  const step = ({ time, title, features }) => html("small", `${clock.at(time)} · ${features[0] ?? title}`);
  return html(
    "a.row",
    attributes,
    dot(incident.severity),
    html("span.grow", html("strong", title), incident.steps.slice(0, ROW_STEPS).map(step)),
    incident.taught && badge("idle", "taught"),
    open ? badge(incident.severity, "open") : html("small", lengthOf(incident, open, clock)),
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

function steps({ steps }, clock) {
  const step = ({ time, title, features }) =>
    html("li", html("small", clock.at(time)), html("strong", title), html("code", features.join(", ")));
  return html("ol.steps", steps.length > 1 && steps.map(step));
}

function alertList({ alerts, count: all }, clock) {
  return html(
    "details.alerts",
    html("summary", count(all, "alert"), all > alerts.length && `, ${alerts.length} shown`),
    alerts.map(({ kind, time, summary }) => html("p", html("small", `${clock.at(time)} · ${kind}`), summary)),
  );
}

function detail(incident, view) {
  const { clock } = view;
  const fault = incident.alerts.find(({ features }) => features.length);
  const label = labelOf(incident, view);
  const name =
    label ?? incident.diagnosis?.name ?? suggestName(fault?.features ?? [], `incident ${incident.id}`);
  const kind = view.stream.labels.find(({ name }) => name === label)?.kind;
  const length = lengthOf(incident, isOpen(incident, view), clock);
  return html(
    "article.detail",
    { "data-key": `${view.stream.name} ${incident.id}` },
    html("div.heading", html("h3", titleOf(incident, view)), badge(incident.severity)),
    html("p.muted", `Incident ${incident.id} · ${clock.at(incident.start)} · ${length}`),
    incident.diagnosis ? diagnosis(incident.diagnosis) : html("p", (fault ?? incident.alerts[0]).summary),
    steps(incident, clock),
    // Incidents of older releases, and the oldest of many, have only their alerts.
    view.curves.length
      ? curves(view)
      : html("div", fault && comparison(fault.features.slice(0, 5), ["At the alert", "Expected"])),
    html("div.chips", statesOf(incident, view).map(stateChip)),
    view.live &&
      !view.stream.node &&
      fault &&
      namingForm(view, { target: "incident", id: incident.id, name, kind }),
    alertList(incident, clock),
  );
}

function whyNone({ stream, overview }) {
  if (overview.run?.frozen)
    return "A frozen replay looks for no new faults. It only recognises labelled ones.";
  if (stream.status.warming_up) return "Nothing can alert until the warm-up ends.";
  if (stream.condition === "silenced") return "A silenced stream raises none.";
  return stream.condition === "unwatched" ? "This stream is not watched." : "No alert has been raised.";
}

export function incidents(view) {
  const { stream, address, clock } = view;
  const listed = stream.incidents;
  if (!listed.length && !address.incident)
    return card("incidents", "Incidents", null, empty("No incidents", whyNone(view)));
  const row = (incident) =>
    incidentRow(incident, {
      title: titleOf(incident, view),
      open: isOpen(incident, view),
      clock,
      href: incidentLink(incident.id),
      "data-focus": `incident ${incident.id}`,
      "aria-current": incident === view.incident && "true",
    });
  const all = stream.totals?.pages ?? 0;
  return card(
    "incidents",
    "Incidents",
    view.live && address.incident
      ? html("a.action", { href: incidentLink(null) }, "Follow the newest")
      : html(
          "small",
          all > listed.length ? `The latest ${grouped(listed.length)} of ${grouped(all)}` : "Newest first",
        ),
    html(
      "div.split",
      html("div.scroll", html("div.rows", listed.slice(0, view.rows).map(row))),
      view.incident
        ? detail(view.incident, view)
        : empty(
            `Incident ${address.incident} is not listed`,
            "It is too old, or has not happened on this stream.",
          ),
    ),
  );
}
