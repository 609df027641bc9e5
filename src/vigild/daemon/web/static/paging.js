// What a backtest's settings would have sent, day by day.
import { html } from "./dom.js";
import { count, duration, grouped, number, roundUp, sum } from "./format.js";
import { SEVERITIES, card, dot } from "./parts.js";

const DAY = 86400;
const MAX_BARS = 120;
const LONGEST_GAP = 14; // Days. A longer one takes the room of one.

const pagesOf = (days, severities = SEVERITIES) =>
  sum(days.flatMap(({ counts }) => severities.map((severity) => counts?.[severity] ?? 0)));

/** Tiles for all pages, one to an incident, and for the critical ones. */
export function rates({ pages, critical, watched_days, pages_per_day, critical_per_day }) {
  if (!watched_days) return [["Incidents", grouped(pages), `${grouped(critical)} critical`]];
  const note = (n) => `${count(n, "incident")} in ${duration(watched_days * DAY)} watched`;
  return [
    ["Pages per day", pages_per_day.toFixed(2), note(pages)],
    ["Critical per day", critical_per_day.toFixed(2), note(critical)],
  ];
}

/** The days with samples, and the days between them. */
function calendar(days) {
  const dated = days.map((day) => ({ ...day, time: Date.parse(day.date) / 1000 }));
  return dated.flatMap((day, i) => {
    const missing = i ? (day.time - dated[i - 1].time) / DAY - 1 : 0;
    if (missing > LONGEST_GAP) return [{ skipped: missing }, day];
    return [...Array.from({ length: missing }, (_, n) => ({ time: day.time - (missing - n) * DAY })), day];
  });
}

function bar(days, { top, clock, dated, counted }) {
  const first = days.find(({ skipped }) => !skipped);
  const [watched, learning] = ["watched", "learning"].map((flag) => days.some((day) => day[flag]));
  const lines = [
    first ? clock.date(first.time) : count(days[0].skipped, "day"),
    ...(watched ? SEVERITIES.map((severity) => `${pagesOf(days, [severity])} ${severity}`) : []),
    learning ? (watched ? "Partly warm-up" : "Warm-up") : !watched && "No data",
  ];
  const piece = (severity) =>
    html(`i.${severity}`, { style: `height: ${(100 * pagesOf(days, [severity])) / top}%` });
  return html(
    `div.day.${learning ? (watched ? "partly" : "learning") : watched ? "watched" : "absent"}`,
    { "data-tip": lines.filter(Boolean).join("\n") },
    SEVERITIES.map(piece),
    counted && html("b", watched && String(pagesOf(days))),
    dated && html("small", first ? clock.day(first.time) : "…"),
  );
}

export function paging({ stream, width, clock }) {
  const days = calendar(stream.days);
  const step = Math.ceil(days.length / MAX_BARS);
  const bars = [...Map.groupBy(days, (_, i) => Math.floor(i / step)).values()];
  const top = 2 * roundUp(Math.max(1, ...bars.map((group) => pagesOf(group) / 2)));
  const every = Math.ceil(bars.length / (width / 64));
  const look = (i) => ({ top, clock, dated: i % every === 0, counted: bars.length <= width / 24 });
  return card(
    "paging",
    step > 1 ? `Pages by ${step} days` : "Pages by day",
    html(
      "div.legend",
      SEVERITIES.map((severity) => html("span", dot(severity), severity)),
      stream.warmup && html("span", html("i.swatch.learning"), "warm-up"),
      days.some(({ date }) => !date) && html("span", html("i.swatch.absent"), "no data"),
    ),
    html(
      "div.calendar",
      html(
        "div.scale",
        [top, top / 2, 0].map((level) => html("small", number(level))),
      ),
      html(
        "div.days",
        bars.map((group, i) => bar(group, look(i))),
      ),
    ),
  );
}
