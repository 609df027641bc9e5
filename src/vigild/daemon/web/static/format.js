const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const formats = new Map();

export function number(value, digits = 3) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size && size < 1e-4)) return value.toExponential(digits - 1);
  if (size >= 1e4 && digits === 3) return compact.format(value);
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/** Two numbers, with as many digits as it takes to tell them apart. Rounding noise beside the other is 0. */
export function pair(...values) {
  const [a, b] = values.map((value) =>
    Math.abs(value) < 1e-9 * Math.max(...values.map(Math.abs)) ? 0 : value,
  );
  let digits = 3;
  while (a !== b && digits < 12 && number(a, digits) === number(b, digits)) digits++;
  return [number(a, digits), number(b, digits)];
}

export const count = (n, noun, plural = `${noun}s`) => `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;

export function duration(seconds) {
  const units = [
    [86400, "days"],
    [3600, "h"],
    [60, "min"],
  ];
  const [size, unit] = units.find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${Math.round(seconds / size)} ${unit}`;
}

export const DAY = { month: "short", day: "numeric" };
export const MINUTE = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
export const SECOND = { ...MINUTE, second: "2-digit" };
const MOMENT = { ...DAY, ...SECOND };
const MOMENT_OF_YEAR = { ...DAY, ...MINUTE, year: "numeric" };

export function date(seconds, parts) {
  const when = new Date(seconds * 1000);
  parts ??= when.getFullYear() === new Date().getFullYear() ? MOMENT : MOMENT_OF_YEAR;
  if (!formats.has(parts)) formats.set(parts, new Intl.DateTimeFormat(undefined, parts));
  return formats.get(parts).format(when);
}

// How to write a moment and a length of time. A file without times is counted in rows.
export const BY_TIME = { timed: true, at: date, span: duration };
export const BY_ROW = {
  timed: false,
  at: (row) => `row ${Math.round(row)}`,
  span: (rows) => count(Math.round(rows), "row"),
};
