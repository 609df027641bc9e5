// Score against the threshold, with incidents above it and a band of states below.
import { link } from "./address.js";
import { ticks } from "./clock.js";
import { html, svg } from "./dom.js";
import { number } from "./format.js";
import { card, empty, swatch } from "./parts.js";
import { chooseRange, within } from "./ranges.js";
import { zoomable } from "./zoom.js";

const [LEFT, TOP, BASE, BAND, HEIGHT] = [34, 22, 118, 22, 170];
const NEAR = 8; // Pixels by which a click may miss an incident.

/** Slots as columns at least two pixels wide. A slow stream's slots stretch to the next; true gaps stay. */
function columns(range, x) {
  const slots = within(range);
  const gaps = slots
    .slice(1)
    .map(([time], i) => time - slots[i][0])
    .sort((a, b) => a - b);
  const reach = gaps.length < 3 ? 0 : 3 * gaps[(gaps.length - 1) >> 1];
  const result = [];
  slots.forEach(([time, category, score], i) => {
    const next = slots[i + 1]?.[0];
    const [left, right] = [x(time), x(next - time <= reach ? next : time + range.track.width)];
    const last = result.at(-1);
    if (!last || left - last.left >= 2) result.push({ left, right, time, category, score });
    else Object.assign(last, { right }, score > last.score && { time, category, score });
  });
  return result;
}

const box = (selector, left, right, top, height, more) =>
  svg(selector, { x: left, y: top, width: Math.max(right - left, 2), height, ...more });

function grid(peak, y, width) {
  const level = (selector, score) => [
    svg(selector, { x1: LEFT, x2: width, y1: y(score), y2: y(score) }),
    svg(
      "text",
      { x: LEFT - 8, y: y(score) + 4, "text-anchor": "end" },
      score < 1000 ? score : `${score / 1000}K`,
    ),
  ];
  const levels = (peak < 10 ? [2, 5] : [10, 100, 1000, 10000]).filter((score) => score <= peak);
  const shown = (score) => y(0) - y(score) > 11;
  return svg(
    "g",
    [0, ...levels].filter((score) => score || shown(1)).map((score) => level("line.grid", score)),
    level("line.threshold", 1),
  );
}

function outline(bars, y) {
  const steps = bars.map(({ left, right, score }, i) => {
    const rise = bars[i - 1]?.right === left ? "" : `M${left} ${BASE}`;
    return `${rise}V${y(score)}H${right}${bars[i + 1]?.left === right ? "" : `V${BASE}`}`;
  });
  return svg("path.score", { d: steps.join("") });
}

function warmUp([left, right]) {
  return (
    right > left && [
      box("rect.learning", left, right, 8, BASE - 8),
      right - left > 60 && svg("text", { x: left + 8, y: TOP + 2 }, "Warm-up"),
    ]
  );
}

function chart(range, { stream, states, incident: chosen, clock, width }) {
  const x = (time) =>
    LEFT + (width - LEFT) * Math.min(1, Math.max(0, (time - range.start) / (range.end - range.start)));
  const bars = columns(range, x);
  const peak = Math.max(2, ...bars.map((bar) => bar.score));
  const y = (score) => BASE - ((BASE - TOP) * Math.log1p(score)) / Math.log1p(peak);
  const spans = stream.incidents
    .filter(({ start, end }) => start <= range.end && (end ?? Infinity) >= range.start)
    .map((incident) => ({ incident, left: x(incident.start), right: x(incident.end ?? range.end) }));
  const span = ({ incident, left, right }) =>
    svg(
      `g.span.${incident.severity}`,
      {
        "data-incident": incident.id,
        "data-tip": `Incident ${incident.id}`,
        "aria-current": incident === chosen && "true",
      },
      box("rect.wash", left, right, 8, BASE - 8),
      box("rect", left, Math.max(right, left + 5), 2, 7, { rx: 3 }),
    );
  const column = (bar) => {
    const state = states.get(bar.category);
    const miss = ({ left, right }) => Math.max(left - bar.right, bar.left - right);
    const [nearest] = spans.filter((each) => miss(each) <= NEAR).sort((a, b) => miss(a) - miss(b));
    const name = state?.name ?? (bar.score ? "No state" : "Warming up");
    return svg(
      "g",
      { "data-tip": `${name}\nScore ${number(bar.score)}\n${clock.at(bar.time)}` },
      box("rect.cursor", bar.left, bar.right, TOP - 8, BASE - TOP + 16, {
        "data-incident": nearest?.incident.id,
      }),
      box("rect", bar.left, bar.right, BASE + 8, BAND, {
        fill: state?.colour ?? "var(--idle)",
        "data-state": state?.category,
      }),
    );
  };
  const tick = ([time, text]) =>
    x(time) < width - 22 && svg("text", { x: x(time), y: HEIGHT - 4, "text-anchor": "middle" }, text);
  return svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${HEIGHT}`,
      height: HEIGHT,
      role: "img",
      "aria-label": "Score and state over time",
      ...zoomable("span", range, LEFT),
    },
    svg("g", stream.warmup && warmUp(stream.warmup.map(x))),
    svg("g", spans.map(span)),
    grid(peak, y, width),
    outline(bars, y),
    svg("g", ticks(range, width, clock).map(tick)),
    svg("g.band", bars.map(column)),
  );
}

function legend(range, { states }) {
  const shown = within(range).map(([, category]) => states.get(category));
  const seen = new Map(shown.filter(Boolean).map((state) => [state.name, state]));
  const named = [...seen.values()].sort((a, b) => !a.like - !b.like || b.samples - a.samples).slice(0, 6);
  return html(
    "footer.legend",
    html("span", html("i.key"), "Score"),
    html("span", html("i.key.dashed"), "Threshold"),
    shown.includes(undefined) && html("span", swatch(), "No state"),
    named.map((state) =>
      html("a", { href: link({ state: state.category }) }, swatch(state), html("span", state.name)),
    ),
    seen.size > named.length && html("span", `and ${seen.size - named.length} more`),
  );
}

export function timeline(view) {
  if (!view.stream.tracks[0].slots.length)
    return card("timeline", "Timeline", null, empty("No samples yet", "They appear here as they arrive."));
  const { range, ranges } = chooseRange(view);
  const choice = ({ name }) =>
    html(
      "a",
      { href: link({ range: name, span: null }), "aria-current": name === range.name && "true" },
      name,
    );
  return card(
    "timeline",
    "Timeline",
    html("div.segments", ranges.map(choice)),
    chart(range, view),
    legend(range, view),
  );
}
