// Draws the curves with uPlot, in the places that the page has left for them.
import { ticks } from "./clock.js";
import { stretchOf } from "./curves.js";
import { html } from "./dom.js";
import { number, pair } from "./format.js";
import { zoomable } from "./zoom.js";

const FONT = "11px Inter, system-ui, sans-serif";
const PAUSE = 10; // Usual steps between samples.
// uPlot sets up Intl as it loads, which is slow. The page writes all numbers and times itself.
const NO_INTL = {
  NumberFormat: class {
    format = String;
  },
  DateTimeFormat: class {
    resolvedOptions = () => ({});
  },
};
const plots = new Map(); // By their places.
let Plot = null;

/** A canvas cannot read the style sheet's colours by itself. */
function colour(name) {
  const probe = document.body.appendChild(html("i", { style: `color: var(--${name})` }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** With as many digits as it takes to tell the levels apart. */
function levelTexts(levels) {
  const texts = (digits) => levels.map((level) => number(level, digits));
  const exact = (digits) =>
    levels.every((level) => Math.abs(level.toPrecision(digits) - level) <= 1e-13 * Math.abs(level));
  return texts([3, 4, 5, 6, 8, 10].find(exact) ?? 12);
}

function shadeIncident(plot) {
  const { ctx, bbox, shown } = plot;
  const { start, end, severity } = shown.incident;
  const x = (time) => Math.min(Math.max(plot.valToPos(time, "x", true), bbox.left), bbox.left + bbox.width);
  if (start > shown.stretch.end || (end ?? Infinity) < shown.stretch.start) return;
  ctx.fillStyle = colour(`${severity}-wash`);
  ctx.fillRect(x(start), bbox.top, Math.max(x(end ?? shown.stretch.end) - x(start), 2), bbox.height);
}

function describePoint({ cursor: { idx }, over, shown: { curve, clock } }) {
  if (idx == null) return;
  const [value, expected] = [curve.values[idx], curve.expectations[idx]];
  const [text, usual] = pair(value ?? 0, expected ?? 0);
  const against = expected == null ? "" : `\nExpected ${usual} ± ${number(curve.bands[idx] ?? 0, 2)}`;
  over.dataset.tip = `${value == null ? "Missing" : text}${against}\n${clock.at(curve.times[idx])}`;
}

function options(shown) {
  const [accent, muted, line] = ["accent", "muted", "line"].map(colour);
  const axis = { stroke: muted, font: FONT, ticks: { show: false }, grid: { stroke: line, width: 1 } };
  const times = (plot) => ticks(plot.shown.stretch, plot.width, plot.shown.clock);
  const unmarked = { points: { show: false }, width: 0, gaps: withPauses };
  return {
    ...shown.size,
    padding: [8, 24, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      drag: { x: false, y: false },
      points: { show: false },
      bind: { dblclick: () => null },
    },
    scales: { x: { time: false, range: (plot) => [plot.shown.stretch.start, plot.shown.stretch.end] } },
    axes: [
      {
        ...axis,
        size: 22,
        grid: { show: false },
        splits: (plot) => times(plot).map(([time]) => time),
        values: (plot) => times(plot).map(([, text]) => text),
      },
      {
        ...axis,
        space: 26,
        size: (_, texts) => Math.max(46, 12 + 7 * Math.max(0, ...(texts ?? []).map(({ length }) => length))),
        values: (_, levels) => levelTexts(levels),
      },
    ],
    series: [
      {},
      unmarked,
      unmarked,
      { ...unmarked, stroke: muted, width: 1, dash: [4, 4] },
      { stroke: accent, width: 1.5, gaps: withPauses, points: { size: 4, space: 5, fill: accent } },
    ],
    bands: [{ series: [1, 2], fill: colour("band") }],
    hooks: { init: [(plot) => (plot.shown = shown)], drawClear: [shadeIncident], setCursor: [describePoint] },
  };
}

/** No line crosses a pause in the samples. The long steps of a thinned curve are none. */
function pauses(curve) {
  const steps = curve.times.slice(1).map((time, i) => time - curve.times[i]);
  const usual = steps.toSorted((a, b) => a - b)[steps.length >> 1];
  return steps.flatMap((step, i) =>
    !curve.thinned && step > PAUSE * usual ? [curve.times.slice(i, i + 2)] : [],
  );
}

function withPauses(plot, _series, _first, _last, gaps) {
  const inPixels = (times) => times.map((time) => Math.round(plot.valToPos(time, "x", true)));
  return [...gaps, ...pauses(plot.shown.curve).map(inPixels)].sort(([a], [b]) => a - b);
}

function columns({ times, values, expectations, bands }) {
  const edge = (side) => expectations.map((level, i) => (level == null ? null : level + side * bands[i]));
  return [times, edge(1), edge(-1), expectations, values];
}

function draw(place, view) {
  const curve = view.curves[place.dataset.plot];
  const size = { width: place.clientWidth, height: place.clientHeight };
  const shown = { curve, size, stretch: stretchOf(view), incident: view.evidenceOf, clock: view.clock };
  const look = JSON.stringify([size, shown.stretch, shown.incident.end, shown.incident.severity]);
  let plot = plots.get(place);
  if (plot?.shown.curve === curve && plot.look === look) return;
  if (plot) {
    plot.shown = shown;
    plot.setSize(size);
    plot.setData(columns(curve));
  } else {
    plot = new (Plot ??= loadUPlot(NO_INTL))(options(shown), columns(curve), place);
    plots.set(place, plot);
  }
  plot.look = look;
  for (const attribute of Object.entries(zoomable("zoom", shown.stretch)))
    plot.over.setAttribute(...attribute);
}

/** `afresh` is for when the colours have changed. */
export function drawPlots(view, afresh = false) {
  for (const [place, plot] of plots) {
    if (place.isConnected && !afresh) continue;
    plot.destroy();
    plots.delete(place);
  }
  for (const place of document.querySelectorAll("[data-plot]")) draw(place, view);
}
