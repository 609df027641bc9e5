// Pieces that several views share.
import { link } from "./address.js";
import { html } from "./dom.js";
import { pair } from "./format.js";

export const SEVERITIES = ["critical", "warning", "info"];

// First hue and range: cool for the ordinary, amber for the unnamed, red for faults.
const HUES = { routine: [195, 95], normal: [165, -30], rare: [58, 38], fault: [28, -52] };

function colourOf(role, shade) {
  const [hue, range] = HUES[role];
  const lightness = (role === "rare" ? 0.74 : 0.65) + 0.05 * (shade % 3);
  return `oklch(${lightness} ${role === "fault" ? 0.19 : 0.13} ${hue + range * ((shade * 0.618) % 1)})`;
}

/** A stream's states by category. A rare one in which a label was recognised borrows that label's colour. */
export function describeStates({ states, labels, incidents }) {
  const byName = new Map(labels.map((label, index) => [label.name, { ...label, index }]));
  const alerts = incidents.flatMap((incident) => incident.alerts).filter(({ label }) => label);
  const recognised = new Map(alerts.map(({ category, label }) => [category, byName.get(label)]));
  const describe = (state) => {
    const label = byName.get(state.label);
    const like = label ?? (state.routine ? null : recognised.get(state.category));
    const role = label?.kind ?? (state.routine ? "routine" : "rare");
    const name = state.label ?? `State ${state.category}${like ? `, like ${like.name}` : ""}`;
    return {
      ...state,
      role,
      name,
      kind: label?.kind ?? like?.kind ?? (state.routine ? "normal" : null),
      like: like?.name,
      note: label?.note,
      colour: colourOf(like?.kind ?? role, like?.index ?? state.category),
    };
  };
  return new Map(states.map((state) => [state.category, describe(state)]));
}

export const swatch = (state) => html("i.swatch", { style: `--colour: ${state?.colour ?? "var(--idle)"}` });
export const badge = (tone, text = tone) => html(`span.badge.${tone}`, text);
export const dot = (tone) => html(`i.dot.${tone}`, { title: tone });
export const prose = (text) => text.split("`").map((part, i) => (i % 2 ? html("code", part) : part));
export const empty = (title, text) => html("div.empty", html("strong", title), html("p", text));

export function card(name, title, aside, ...content) {
  return html(`section.card.${name}`, html("header", html("h2", title), aside), content);
}

export function stateChip(state) {
  return html(
    "a.chip",
    { href: link({ state: state.category }) },
    swatch(state),
    html("span", state.name, state.label && ` · ${state.category}`),
  );
}

/** Each tile is a title, a value and a note. */
export function tiles(all) {
  const tile = ([title, value, note]) =>
    html("div.card", html("small", title), html("b", value), html("small", note));
  return html("div.tiles", all.map(tile));
}

export const arrow = (value, expected) => (value > expected ? "↑ " : value < expected ? "↓ " : "");

/** Each feature's value and, given a second heading, what it is compared with: as numbers and as bars. */
export function comparison(features, headings) {
  const compared = headings.length > 1;
  const row = ({ name, value, expected }) => {
    const [low, high] = [Math.min(0, value, expected), Math.max(0, value, expected)];
    const share = (x) => (100 * x) / (high - low || 1);
    const bar = (kind, x) =>
      html(`i.${kind}`, {
        style: `margin-left: ${share(Math.min(x, 0) - low)}%; width: ${share(Math.abs(x))}%`,
      });
    const [observed, usual] = pair(value, expected);
    return html(
      "tr",
      html(
        "th",
        { scope: "row" },
        html("code", name),
        compared && html("div.bars", bar("observed", value), bar("expected", expected)),
      ),
      html("td", html("strong", arrow(value, expected), observed)),
      compared && html("td.muted", usual),
    );
  };
  return html(
    "table.comparison",
    html(
      "thead",
      html(
        "tr",
        ["Feature", ...headings].map((text) => html("th", text)),
      ),
    ),
    html("tbody", features.map(row)),
  );
}
