// What a backtest's settings would have sent, day by day.
import { html } from "./dom.js";
import { DAY, count, date, duration, number } from "./format.js";
import { card } from "./parts.js";

const SEVERITIES = ["critical", "warning", "info"];
const MAX_BARS = 120;

const sum = (days, severities) =>
  days.reduce((n, { counts }) => severities.reduce((m, name) => m + (counts[name] ?? 0), n), 0);

/** Tiles for all pages, one to an incident, and for the critical ones. */
export function rates({ watched, days }) {
  const rate = (title, n, noun) => [
    title,
    watched ? number(n / watched, 2) : "–",
    `${count(n, noun)} in ${duration(watched * 86400)}`,
  ];
  return [
    rate("Pages per day", sum(days, SEVERITIES), "incident"),
    rate("Critical per day", sum(days, ["critical"]), "incident"),
  ];
}

export function paging({ stream, width }) {
  const { days } = stream.paging;
  const [{ slots }] = stream.tracks;
  if (!days.length) return null;
  // Noon keeps a day's date through changes of the clock.
  const noon = (when) => new Date(when).setHours(12, 0, 0, 0) / 1000;
  const first = noon(slots[0][0] * 1000);
  const index = (time) => Math.max(0, Math.round((time - first) / 86400));
  const indexOf = (day) => index(noon(`${day.date}T12:00`));
  const length = Math.max(index(noon(slots.at(-1)[0] * 1000)), indexOf(days.at(-1))) + 1;
  const step = Math.ceil(length / MAX_BARS);
  const groups = Map.groupBy(days, (day) => Math.floor(indexOf(day) / step));
  const bars = Array.from({ length: Math.ceil(length / step) }, (_, i) => groups.get(i) ?? []);
  const most = Math.max(...bars.map((bar) => sum(bar, SEVERITIES)));
  const name = (i) => date(first + i * step * 86400, DAY);
  const bar = (group, i) =>
    html(
      "div",
      {
        "data-tip": [name(i), ...SEVERITIES.map((severity) => `${sum(group, [severity])} ${severity}`)].join(
          "\n",
        ),
      },
      SEVERITIES.map((severity) =>
        html(`i.${severity}`, { style: `height: ${(88 * sum(group, [severity])) / most}px` }),
      ),
      bars.length <= width / 20 && html("small", sum(group, SEVERITIES) || ""),
    );
  return card(
    "paging",
    step > 1 ? `Pages by ${step} days` : "Pages by day",
    html(
      "div.legend",
      SEVERITIES.map((severity) => html("span", html(`i.dot.${severity}`), severity)),
    ),
    html("div.days", bars.map(bar)),
    html("div.ends", html("small", name(0)), bars.length > 1 && html("small", name(bars.length - 1))),
    html(
      "p.muted",
      "An incident pages once. The shipped Prometheus rules wake someone only for the critical ones. Novelty in a stream’s first week is at most a warning.",
    ),
  );
}
