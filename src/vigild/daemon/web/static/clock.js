// How to write moments and lengths of time: in one named zone, as time elapsed, or in rows.
import { count, duration, number, roundUp } from "./format.js";

const DAY = 86400;
const STEPS = [1, 2, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, DAY];
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

// These take a wall clock's reading, in seconds as if it were UTC.
const moment = (wall) => new Date(Math.round(wall * 1000));
const monthDay = (wall) => `${MONTHS[moment(wall).getUTCMonth()]} ${moment(wall).getUTCDate()}`;
const daytime = (wall, step) =>
  moment(wall)
    .toISOString()
    .slice(-13, step < 1 ? -1 : step < 60 ? -5 : -8);

function date(wall) {
  const year = moment(wall).getUTCFullYear();
  return monthDay(wall) + (year === new Date().getFullYear() ? "" : `, ${year}`);
}

function offsetName(seconds) {
  const [hours, minutes] = daytime(Math.abs(seconds), 60).split(":");
  return seconds
    ? `UTC${seconds < 0 ? "−" : "+"}${Number(hours)}${minutes === "00" ? "" : `:${minutes}`}`
    : "UTC";
}

const length = (seconds) => (seconds ? duration(seconds) : "one sample");

function dated(offset, zone) {
  return {
    timed: true,
    dated: true,
    note: `Times in ${zone}`,
    offset,
    length,
    date,
    day: monthDay,
    at: (time) => `${date(time + offset(time))}, ${daytime(time + offset(time), 1)}`,
    tick: (wall, step) => (wall % DAY ? daytime(wall, step) : monthDay(wall)),
  };
}

const days = (time) => (time < 0 || time >= DAY ? `${Math.floor(time / DAY)} d ` : "");
const dayNumber = (time) => `Day ${Math.floor(time / DAY) + 1}`;
const ELAPSED = {
  timed: true,
  note: "Times as elapsed",
  offset: () => 0,
  length,
  date: dayNumber,
  day: dayNumber,
  at: (time) => days(time) + daytime(time, 1),
  tick: (time, step) => days(time) + daytime(time, step),
};

const UNDATED = {
  elapsed: ELAPSED,
  daytime: { ...ELAPSED, note: "Times without dates" },
  rows: {
    timed: false,
    note: "No times",
    offset: () => 0,
    length: (rows) => count(Math.round(rows) + 1, "row"),
    at: (row) => `row ${Math.round(row)}`,
    tick: (row) => number(row, 9),
  },
};

export function browserClock() {
  const offset = (time) => -60 * new Date(time * 1000).getTimezoneOffset();
  return dated(offset, offsetName(offset(Date.now() / 1000)));
}

/** A report keeps to the zone that it was made in, whose `offsets` it carries. */
export function reportClock(kind, offsets) {
  if (kind !== "dates") return UNDATED[kind];
  const names = offsets.map(({ name, seconds }) =>
    /^(UTC|[-+\d]+)$/.test(name) ? offsetName(seconds) : `${name} (${offsetName(seconds)})`,
  );
  const offset = (time) => (offsets.findLast(({ since }) => since <= time) ?? offsets[0]).seconds;
  return dated(offset, [...new Set(names)].join(" and "));
}

/** Round times for an axis that is `room` pixels long, each with its text. */
export function ticks({ start, end }, room, { timed, offset, tick }) {
  const least = (end - start) / Math.max(2.5, room / 110);
  const ofTime = least < 0.5 ? roundUp(Math.max(least, 0.001)) : STEPS.find((n) => n >= least);
  const step = timed ? (ofTime ?? DAY * roundUp(least / DAY)) : roundUp(Math.max(least, 1));
  const first = Math.ceil((start + offset(start)) / step);
  return Array.from({ length: Math.ceil((end - start) / step) + 1 }, (_, i) => (first + i) * step)
    .map((wall) => [wall - offset(wall - offset(start)), tick(wall, step)])
    .filter(([time]) => time >= start && time <= end);
}
