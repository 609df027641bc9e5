// Numbers and dates are written by hand, since setting up Intl takes a browser a fifth of the page's load.
export const grouped = (whole) => String(whole).replace(/\B(?=(\d{3})+$)/g, ",");

function compact(value) {
  const thousands = Math.min(4, Math.floor(Math.log10(Math.abs(value)) / 3));
  return value / 1000 ** thousands + " KMBT"[thousands];
}

export function number(value, digits = 3) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size && size < 1e-4)) return value.toExponential(digits - 1);
  if (size >= 1e4 && digits === 3) return compact(Number(value.toPrecision(3)));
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

export const count = (n, noun, plural = `${noun}s`) => `${grouped(n)} ${n === 1 ? noun : plural}`;

export function duration(seconds) {
  const units = [
    [86400, "days"],
    [3600, "h"],
    [60, "min"],
  ];
  const [size, unit] = units.find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${Math.round(seconds / size)} ${unit}`;
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const two = (n) => String(n).padStart(2, "0");
export const DAY = (when) => `${MONTHS[when.getMonth()]} ${when.getDate()}`;
export const MINUTE = (when) => `${two(when.getHours())}:${two(when.getMinutes())}`;
export const SECOND = (when) => `${MINUTE(when)}:${two(when.getSeconds())}`;
const MOMENT = (when) =>
  when.getFullYear() === new Date().getFullYear()
    ? `${DAY(when)}, ${SECOND(when)}`
    : `${DAY(when)}, ${when.getFullYear()}, ${MINUTE(when)}`;

export const date = (seconds, form = MOMENT) => form(new Date(seconds * 1000));

// How to write a moment and a length of time. A file without times is counted in rows.
export const BY_TIME = { timed: true, at: date, span: duration };
export const BY_ROW = {
  timed: false,
  at: (row) => `row ${Math.round(row)}`,
  span: (rows) => count(Math.round(rows), "row"),
};
