// All streams at once: their situations and incidents, worst first.
import { linkTo } from "./address.js";
import { notes, summary } from "./backtest.js";
import { curves } from "./curves.js";
import { html } from "./dom.js";
import { count, grouped, sum } from "./format.js";
import { incidentRow } from "./incidents.js";
import { rates } from "./paging.js";
import { SEVERITIES, badge, card, dot, empty, tiles } from "./parts.js";
import { toneOf, wordsOf } from "./streams.js";

const linkOf = ({ stream, id }) => linkTo({ stream, incident: id });
const share = (shown, all) =>
  all > shown ? `The worst ${grouped(shown)} of ${grouped(all)}` : "Worst first";

/** The incident whose curves the fleet's view shows. */
export const gravest = ({ cases }) =>
  cases.find(({ steps }) => steps.some(({ features }) => features.length));

function row(incident, { clockOf }) {
  return incidentRow(incident, {
    title: [incident.stream, html("span.muted", ` · ${incident.title}`)],
    open: incident.open,
    clock: clockOf(incident.stream),
    href: linkOf(incident),
    "data-focus": `case ${incident.id} ${incident.stream}`,
  });
}

function figures({ fleet, overview: { total, conditions, run } }) {
  const counted = SEVERITIES.filter((severity) => fleet.incidents[severity]);
  const bySeverity = counted
    .map((severity) => `${grouped(fleet.incidents[severity])} ${severity}`)
    .join(", ");
  const troubled = sum(SEVERITIES.map((severity) => conditions[severity] ?? 0));
  return tiles([
    [run ? "Situations" : "Open situations", grouped(fleet.situation_count), "A pager rings once for each"],
    [
      run ? "Incidents" : "Open incidents",
      grouped(sum(Object.values(fleet.incidents))),
      bySeverity || "None",
    ],
    ...(run?.totals.watched_days ? rates(run.totals).slice(0, 1) : []),
    ["Streams", grouped(total), `${grouped(troubled)} with an incident`],
  ]);
}

function census({ conditions }) {
  const all = Object.entries(conditions);
  return html(
    "div.card.census",
    html(
      "div.shares",
      all.map(([name, n]) => html(`i.${toneOf(name)}`, { style: `flex-grow: ${n}` })),
    ),
    html(
      "div.legend",
      all.map(([name, n]) => html("span", dot(toneOf(name)), `${grouped(n)} ${wordsOf(name)}`)),
    ),
  );
}

function situation({ id, severity, summary, began, count: streams, worst, others }, { clockOf }) {
  const member = ({ stream, incident, severity, summary }) =>
    html(
      "a.row",
      { href: linkTo({ stream, incident }) },
      dot(severity),
      html("span.grow", html("strong", stream), html("small", summary)),
    );
  const clock = clockOf(worst[0].stream);
  const since = clock.dated && ` · ${clock.at(began)}`;
  const more = streams - others.length - new Set(worst.map(({ stream }) => stream)).size;
  return html(
    "details.situation",
    { "data-key": id },
    html(
      "summary.row",
      { "data-focus": `situation ${id}` },
      badge(severity),
      html("p", html("strong", `Situation ${id}`), html("small", since), html("br"), summary),
      html("span.button", count(streams, "stream")),
    ),
    worst.map(member),
    html(
      "div.chips",
      others.map((stream) => html("a.chip", { href: linkTo({ stream }) }, stream)),
      more > 0 && html("small", `and ${grouped(more)} more`),
    ),
  );
}

function situations(view) {
  const { situations: listed, situation_count: all } = view.fleet;
  const rows = html(
    "div.rows",
    listed.slice(0, view.rows).map((each) => situation(each, view)),
  );
  return all > 0 && card("situations", "Situations", html("small", share(listed.length, all)), rows);
}

function incidents(view) {
  const { fleet, live, evidenceOf: worst } = view;
  const none = view.overview.run?.frozen
    ? "A frozen replay looks for no new faults."
    : "No alert has been raised.";
  if (!fleet.cases.length) return card("incidents", "Incidents", null, empty("No incidents", none));
  const counted = fleet.cases.filter(({ open }) => open || !live).length;
  return card(
    "incidents",
    "Incidents",
    html("small", share(counted, sum(Object.values(fleet.incidents))), live && ", then the latest resolved"),
    html(
      "div.split.even",
      html(
        "div.scroll",
        html(
          "div.rows",
          fleet.cases.slice(0, view.rows).map((each) => row(each, view)),
        ),
      ),
      view.curves.length > 0 &&
        html(
          "article.detail",
          html(
            "div.heading",
            html("h3.grow", `${worst.stream} · ${worst.title}`),
            html("a.action", { href: linkOf(worst) }, "Details"),
          ),
          curves(view),
        ),
    ),
  );
}

export function fleetPage(view) {
  return [
    html("div.heading", html("h1", "Fleet")),
    figures(view),
    census(view.overview),
    html("div.optional", situations(view)),
    incidents(view),
    notes(view),
    summary(view),
  ];
}
