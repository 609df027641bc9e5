// One stream's page.
import { notes, summary } from "./backtest.js";
import { html } from "./dom.js";
import { duration, grouped, number } from "./format.js";
import { labels, silenceForm } from "./forms.js";
import { incidents } from "./incidents.js";
import { paging, rates } from "./paging.js";
import { SEVERITIES, badge, swatch, tiles } from "./parts.js";
import { states } from "./states.js";
import { toneOf, wordsOf } from "./streams.js";
import { timeline } from "./timeline.js";

function condition({ stream: { condition, status }, clock }) {
  if (SEVERITIES.includes(condition)) return badge(condition, "incident open");
  const until = status.silenced_until ? ` until ${clock.at(status.silenced_until)}` : "";
  return badge(toneOf(condition), wordsOf(condition) + until);
}

function present({ stream: { status }, states }) {
  const state = states.get(status.category);
  const name = status.label ?? state?.name ?? "None";
  const judgement = status.score > 1 ? "Past the threshold" : "The threshold is 1";
  // A label can be recognised in a sample whose category is routine.
  const apart = status.label && status.label !== state?.name;
  const category = state ? `Category ${state.category}, ${state.role}` : "No category";
  return [
    ["Latest state", [!apart && swatch(state), html("span", name)], apart ? "Recognised by its label" : category],
    ["Score", status.warming_up ? "–" : number(status.score, 2), judgement],
  ];
}

function figures(view) {
  const { status, totals } = view.stream;
  const named = [...view.states.values()].filter(({ label }) => label).length;
  return tiles([
    ...(view.live ? present(view) : rates(totals)),
    ["States", grouped(view.states.size), `${named} named`],
    ["Samples", grouped(status.samples), status.warming_up ? "Warm-up not finished" : "Warm-up finished"],
  ]);
}

function warmUp({ stream: { status, condition, idle }, live }) {
  const stopped = live
    ? `Stopped in warm-up: no sample for ${duration(idle)}`
    : "The samples ended during the warm-up";
  const title = { learning: "Learning what is normal", stopped }[condition] ?? "The warm-up is on hold";
  return html(
    "div.card.warmup",
    html(
      "div.heading",
      html("strong", title),
      html("span.muted", `${Math.floor(100 * status.progress)}%`, status.lacks && ` · needs ${status.lacks}`),
    ),
    html("progress", { value: status.progress, "aria-label": "Warm-up" }),
  );
}

export function streamPage(view) {
  const { stream, live } = view;
  const heading = html("div.heading", html("h1", stream.name), live && [condition(view), silenceForm(view)]);
  if (stream.node) {
    const whose = `This belongs to the daemon on ${stream.node}. Its curves, states and labels are on that one’s page.`;
    return [heading, html("p.card", whose), incidents(view)];
  }
  return [
    heading,
    figures(view),
    html(
      "div.optional",
      stream.condition === "unwatched" &&
        html(
          "p.card",
          "No table in the settings feeds this stream, so it cannot alert. This is how it was left.",
        ),
      stream.silence_reason &&
        html("p.card", `Silenced, so it neither learns nor alerts: ${stream.silence_reason}`),
      stream.status.warming_up && warmUp(view),
      notes(view),
      !live && view.clock.timed && paging(view),
    ),
    timeline(view),
    incidents(view),
    states(view),
    live ? labels(view) : summary(view),
  ];
}
