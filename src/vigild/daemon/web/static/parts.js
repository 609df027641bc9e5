// Pieces that several views share.
import { html } from "./dom.js";
import { pair } from "./format.js";

// First hue and range: cool for the ordinary, amber for the unnamed, red for faults.
const HUES = { routine: [262, -70], normal: [165, -30], rare: [58, 38], fault: [28, -75] };

/** A stream's states by category, each with its name, role and colour. */
export function describeStates({ states, labels }) {
  const spread = (n) => (n * 0.618) % 1;
  const names = new Map(labels.map((label, index) => [label.name, { ...label, index }]));
  return new Map(
    states.map((state) => {
      const label = names.get(state.label);
      const role = label?.kind ?? (state.routine ? "routine" : "rare");
      const shade = label?.index ?? state.category - 1;
      const hue = HUES[role][0] + HUES[role][1] * spread(shade);
      const lightness = (role === "rare" ? 0.76 : 0.66) + 0.04 * (shade % 3);
      const colour = `oklch(${lightness} ${role === "fault" ? 0.19 : 0.13} ${hue})`;
      return [state.category, { ...state, role, colour, note: label?.note, name: state.label ?? `State ${state.category}` }];
    }),
  );
}

export const swatch = (state) => html("i.swatch", { style: `--colour: ${state?.colour ?? "var(--idle)"}` });
export const badge = (tone, text = tone) => html(`span.badge.${tone}`, text);
export const empty = (title, text) => html("div.empty", html("strong", title), html("p", text));

export function card(name, title, aside, ...content) {
  return html(`section.card.${name}`, html("header", html("h2", title), aside), content);
}

export function stateChip(state) {
  return html("button.chip", { "data-state": state.category }, swatch(state), html("span", state.name));
}

/** Each feature's value and, given a second heading, what it is compared with: as numbers and as bars. */
export function comparison(features, headings) {
  const compared = headings.length > 1;
  const row = ({ name, value, expected }) => {
    const [low, high] = [Math.min(0, value, expected), Math.max(0, value, expected)];
    const share = (x) => (100 * x) / (high - low || 1);
    const bar = (kind, x) => html(`i.${kind}`, { style: `margin-left: ${share(Math.min(x, 0) - low)}%; width: ${share(Math.abs(x))}%` });
    const [observed, usual] = pair(value, expected);
    const arrow = value > expected ? "↑ " : value < expected ? "↓ " : "";
    return html(
      "tr",
      html("th", { scope: "row" }, html("code", name), compared && html("div.bars", bar("observed", value), bar("expected", expected))),
      html("td", html("strong", arrow, observed)),
      compared && html("td.muted", usual),
    );
  };
  return html(
    "table.comparison",
    html("thead", html("tr", ["Feature", ...headings].map((text) => html("th", text)))),
    html("tbody", features.map(row)),
  );
}

/** The name is filled in, so that one click on either button is enough. */
export function namingForm(target, id, suggestion, { stream, notice }) {
  const key = `${stream.name} ${target} ${id}`;
  return html(
    "form.naming",
    { "data-form": "label", "data-key": key, "data-target": target, "data-id": id },
    html("input", { name: "name", value: suggestion, required: true, autocomplete: "off", list: "labels", "aria-label": `Name for this ${target}` }),
    html("div", ["fault", "normal"].map((kind) => html(`button.button.${kind}`, { value: kind }, `Name as ${kind}`))),
    notice?.key === key && html(notice.failed ? "p.error" : "p.muted", { role: "status" }, notice.text),
  );
}

export function suggestName([worst], fallback) {
  if (!worst || worst.value === worst.expected) return fallback;
  return `${worst.name.slice(-50)} ${worst.value > worst.expected ? "high" : "low"}`;
}
