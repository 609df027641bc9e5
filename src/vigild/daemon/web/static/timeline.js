// Score against the threshold, with incidents above it and a band of states below.
import { html, svg } from "./dom.js";
import { DAY, MINUTE, SECOND, date, duration, number } from "./format.js";
import { card, empty, swatch } from "./parts.js";

const [LEFT, TOP, BASE, BAND, HEIGHT] = [34, 22, 138, 26, 194];
const SLOTS = 180;
const STEPS = [1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400];

const endOf = ({ slots, width }) => slots.at(-1)[0] + width;

function liveRanges({ stream }) {
  const silent = stream.status.incident && stream.incidents[0]?.alerts.at(-1)?.kind === "no_data";
  return stream.tracks.map((track) => {
    const end = Math.max(endOf(stream.tracks[0]), silent ? Date.now() / 1000 : 0);
    const span = track.width * SLOTS;
    return {
      name: duration(span),
      track,
      end,
      start: Math.min(Math.max(end - span, track.slots[0][0]), end - span / 15),
    };
  });
}

function reportRanges({ stream, incident }) {
  const [track] = stream.tracks;
  const all = { name: "All", track, start: track.slots[0][0], end: endOf(track) };
  if (!incident) return [all];
  const end = incident.end ?? all.end;
  const margin = Math.max(end - incident.start, 40 * track.width);
  return [
    all,
    {
      name: "Incident",
      track,
      start: Math.max(all.start, incident.start - margin),
      end: Math.min(all.end, end + margin),
    },
  ];
}

const within = ({ track, start, end }) =>
  track.slots.filter(([time]) => time + track.width > start && time < end);

/** Slots as columns at least two pixels wide. A slow stream's slots stretch to the next; true gaps stay. */
function columns(range, x) {
  const slots = within(range);
  const gaps = slots
    .slice(1)
    .map(([time], i) => time - slots[i][0])
    .sort((a, b) => a - b);
  const reach = 3 * (gaps[gaps.length >> 1] ?? 0);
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

function ticks({ start, end }, room, timed) {
  const least = (end - start) / Math.max(2, room / 110);
  const round = (size) =>
    [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(Math.max(size, 1)))).find((n) => n >= size);
  const step = timed ? (STEPS.find((n) => n >= least) ?? 86400 * round(least / 86400)) : round(least);
  const offset = (time) => (timed ? new Date(time * 1000).getTimezoneOffset() * 60 : 0);
  const result = [];
  for (
    let local = Math.ceil((start - offset(start)) / step) * step;
    local + offset(local) <= end;
    local += step
  ) {
    const time = local + offset(local);
    result.push([
      time,
      timed ? date(time, local % 86400 === 0 ? DAY : step < 60 ? SECOND : MINUTE) : number(time, 9),
    ]);
  }
  return result;
}

function chart(range, { stream, states, incident: chosen, clock, width }) {
  const x = (time) =>
    LEFT + (width - LEFT) * Math.min(1, Math.max(0, (time - range.start) / (range.end - range.start)));
  const bars = columns(range, x);
  const peak = Math.max(2, ...bars.map((bar) => bar.score));
  const y = (score) => BASE - ((BASE - TOP) * Math.log1p(score)) / Math.log1p(peak);
  const box = (selector, left, right, top, height, more) =>
    svg(selector, { x: left, y: top, width: Math.max(right - left, 2), height, ...more });
  const steps = bars.map(({ left, right, score }, i) => {
    const rise = bars[i - 1]?.right === left ? "" : `M${left} ${BASE}`;
    return `${rise}V${y(score)}H${right}${bars[i + 1]?.left === right ? "" : `V${BASE}`}`;
  });
  const level = (selector, score) => [
    svg(selector, { x1: LEFT, x2: width, y1: y(score), y2: y(score) }),
    svg(
      "text",
      { x: LEFT - 8, y: y(score) + 4, "text-anchor": "end" },
      score < 1000 ? score : `${score / 1000}K`,
    ),
  ];
  const levels = (peak < 10 ? [2, 5] : [10, 100, 1000, 10000]).filter((score) => score <= peak);
  const tip = ({ time, category, score }) =>
    `${states.get(category)?.name ?? (score ? "No state" : "Warming up")}\nScore ${number(score)}\n${clock.at(time)}`;
  return svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${HEIGHT}`,
      height: HEIGHT,
      role: "img",
      "aria-label": "Score and state over time",
    },
    svg(
      "g",
      stream.incidents
        .filter(({ start, end }) => start <= range.end && (end ?? Infinity) >= range.start)
        .map((incident) => {
          const [left, right] = [x(incident.start), x(incident.end ?? range.end)];
          return svg(
            `g.span.${incident.severity}`,
            {
              "data-incident": incident.id,
              "data-tip": `Incident ${incident.id}`,
              "aria-current": incident === chosen && "true",
            },
            box("rect.wash", left, right, 8, BASE - 8),
            box("rect", left, Math.max(right, left + 5), 2, 7, { rx: 3 }),
          );
        }),
    ),
    svg(
      "g",
      level("line.grid", 0),
      levels.map((score) => level("line.grid", score)),
      level("line.threshold", 1),
    ),
    svg("path.score", { d: steps.join("") }),
    svg(
      "g",
      ticks(range, width, clock.timed)
        .filter(([time]) => x(time) < width - 22)
        .map(([time, text]) => svg("text", { x: x(time), y: HEIGHT - 4, "text-anchor": "middle" }, text)),
    ),
    svg(
      "g.band",
      bars.map((bar) => {
        const state = states.get(bar.category);
        return svg(
          "g",
          { "data-tip": tip(bar), "data-state": state?.category },
          box("rect.cursor", bar.left, bar.right, TOP - 8, BASE - TOP + 16),
          box("rect", bar.left, bar.right, BASE + 8, BAND, { fill: state?.colour ?? "var(--idle)" }),
        );
      }),
    ),
  );
}

export function timeline(view) {
  if (!view.stream.tracks[0].slots.length)
    return card("timeline", "Timeline", null, empty("No samples yet", "They appear here as they arrive."));
  const ranges = view.live ? liveRanges(view) : reportRanges(view);
  const telling = (range) => within(range).length >= Math.min(10, view.stream.tracks[0].slots.length);
  const range = ranges.find(({ name }) => name === view.range) ?? ranges.find(telling) ?? ranges[0];
  const seen = new Map(
    within(range)
      .map(([, category]) => view.states.get(category))
      .filter(Boolean)
      .map((state) => [state.name, state]),
  );
  const named = [...seen.values()].sort((a, b) => !a.like - !b.like || b.samples - a.samples).slice(0, 7);
  return card(
    "timeline",
    "Timeline",
    html(
      "div.segments",
      ranges.map(({ name }) =>
        html("button", { "data-range": name, "aria-pressed": String(name === range.name) }, name),
      ),
    ),
    chart(range, view),
    html(
      "footer.legend",
      html("span", html("i.key.score"), "Score"),
      html("span", html("i.key.threshold"), "Threshold"),
      within(range).some(([, category]) => !category) && html("span", swatch(), "No state"),
      named.map((state) =>
        html("button", { "data-state": state.category }, swatch(state), html("span", state.name)),
      ),
      seen.size > named.length && html("span", `and ${seen.size - named.length} more`),
    ),
  );
}
