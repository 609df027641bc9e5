// The whole page, as a function of what is known and what is chosen.
import { html } from "./dom.js";
import { count, date, grouped, number } from "./format.js";
import { incidents } from "./incidents.js";
import { paging, rates } from "./paging.js";
import { badge, empty, swatch } from "./parts.js";
import { states } from "./states.js";
import { timeline } from "./timeline.js";

function banner({ overview, live, problem }) {
  return html(
    "header.banner",
    html("img", { src: document.querySelector("link[rel=icon]").href, alt: "" }),
    html("strong", "vigild"),
    html("span.grow.muted", overview?.node),
    !live
      ? badge("info", "backtest")
      : problem
        ? badge("critical", "offline")
        : overview && badge("normal", "live"),
    live &&
      overview &&
      html(
        "button.button",
        { "data-lock": overview.unlocked ? "lock" : "unlock" },
        overview.unlocked ? "Lock" : "Unlock",
      ),
  );
}

function streamList({ overview, stream, rows }) {
  const row = ({ name, severity, warming_up, label }) =>
    html(
      "button.row",
      { "data-stream": name, "aria-current": name === stream?.name && "true", title: name },
      html(`i.dot.${severity ?? (warming_up ? "idle" : "normal")}`),
      html("span.grow", name),
      html("small", label ?? severity ?? (warming_up && "learning")),
    );
  const hidden = overview.found - overview.streams.length;
  return html(
    "nav",
    { "aria-label": "Streams" },
    html("input", {
      type: "search",
      placeholder: `Search ${count(overview.total, "stream")}`,
      "aria-label": "Search streams",
    }),
    html(
      "div.rows",
      overview.streams.slice(0, rows).map(row),
      hidden > 0 && html("small.more", `${hidden} more: search to find them`),
      !overview.found && html("small.more", "No stream matches"),
    ),
  );
}

function condition({ stream: { status, incidents } }) {
  const open = incidents.find(({ id }) => id === status.incident);
  if (status.silenced_until > Date.now() / 1000)
    return badge("idle", `silenced until ${date(status.silenced_until)}`);
  if (status.warming_up) return badge("info", "learning");
  return status.incident
    ? badge(open?.severity ?? "warning", "incident open")
    : badge("normal", "no incident");
}

function tiles({ stream: { status, paging, incidents }, states, live }) {
  const state = states.get(status.category);
  const named = [...states.values()].filter(({ label }) => label).length;
  const name = status.label ?? state?.name ?? (status.warming_up ? "Learning" : "None");
  const now = [
    [
      "Current state",
      [swatch(state), html("span", name)],
      state ? `Category ${state.category}, ${state.role}` : "No category",
    ],
    [
      "Score",
      status.warming_up ? "–" : number(status.score, 2),
      status.score > 1 ? "Above the threshold of 1" : "The threshold is 1",
    ],
  ];
  const all = [
    ...(live ? now : paging ? rates(paging) : [["Incidents", incidents.length, "The file has no times"]]),
    ["States", grouped(states.size), `${named} named`],
    ["Samples", grouped(status.samples), status.warming_up ? "Warming up" : "Warm-up finished"],
  ];
  return html(
    "div.tiles",
    all.map(([title, value, note]) =>
      html("div.card", html("small", title), html("b", value), html("small", note)),
    ),
  );
}

function warmUp({ progress, lacks }) {
  return html(
    "div.card.warmup",
    html(
      "div.heading",
      html("strong", "Learning what is normal"),
      html("span.muted", `${Math.floor(100 * progress)}%`, lacks && ` · needs ${lacks}`),
    ),
    html("progress", { value: progress, "aria-label": "Warm-up" }),
  );
}

function streamPage(view) {
  const { name, status, labels } = view.stream;
  return [
    html("div.heading", html("h1", name), view.live && condition(view)),
    tiles(view),
    html("div.optional", status.warming_up && warmUp(status), view.stream.paging && paging(view)),
    timeline(view),
    incidents(view),
    states(view),
    html(
      "datalist",
      { id: "labels" },
      labels.map((label) => html("option", { value: label.name })),
    ),
  ];
}

function tokenDialog({ overview, refused }) {
  return html(
    "dialog.card",
    html(
      "form",
      { "data-form": "unlock" },
      html("h3", "Enter the token"),
      html("p.muted", "It is new each time the daemon starts. To read it, run this on the daemon’s host:"),
      html("pre", `sudo cat ${overview?.token_file ?? "STATE_DIR/token"}`),
      html("input", {
        name: "token",
        type: "password",
        required: true,
        autocomplete: "off",
        "aria-label": "Token",
      }),
      html("p.error", { role: "alert" }, refused && "That is not the token."),
      html(
        "div.chips",
        html("button.button.primary", "Unlock"),
        html("button.button", { type: "button", "data-lock": "cancel" }, "Cancel"),
      ),
    ),
  );
}

function content(view) {
  if (view.stream) return streamPage(view);
  if (view.locked)
    return [
      empty("This page is locked", "Beyond loopback, reading needs the token too."),
      html("button.button.primary.alone", { "data-lock": "unlock" }, "Unlock"),
    ];
  if (view.overview) return empty("No streams yet", "Each appears here with its first sample.");
  return null;
}

/** The cards that are drawn to `view.width`. */
export const FITTED = { ".timeline": timeline, ".paging": paging };

export function layout(view) {
  return html(
    "div",
    { id: "app" },
    banner(view),
    html(
      "p.problem",
      { role: "alert" },
      view.problem && `The daemon does not answer, so this may be out of date. ${view.problem}`,
    ),
    html("div.body", view.overview?.total > 1 && streamList(view), html("main", content(view))),
    view.live && tokenDialog(view),
  );
}
