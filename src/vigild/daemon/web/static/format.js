// Numbers are written by hand, since setting up Intl takes a browser a fifth of the page's load.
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
  const amount = seconds / size;
  return `${amount < 10 ? number(amount, 2) : Math.round(amount)} ${unit}`;
}

export const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);

/** The least of 1, 2, 5, 10, 20 and so on that reaches `size`. */
export const roundUp = (size) =>
  [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(size))).find((n) => n >= size);
