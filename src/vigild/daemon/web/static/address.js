// What is chosen lives in the address, so that it survives a reload and Back, and can be sent to someone.

const parameters = () => new URLSearchParams(location.hash.slice(1));
let shown = {};

function stretch(text) {
  const [start, end] = (text ?? "").split("_").map(Number);
  return Number.isFinite(end - start) && start < end ? { start, end } : null;
}

/** `span` is the timeline's zoom, and `zoom` that of the incident's curves. */
export function readAddress() {
  const { stream, incident, state, range, span, zoom } = Object.fromEntries(parameters());
  return { stream, incident, state, range, span: stretch(span), zoom: stretch(zoom) };
}

export function takeToken() {
  const token = parameters().get("token");
  if (token !== null) history.replaceState(null, "", link({ token: null }));
  return token;
}

/** A lone stream, and the incident whose `curves` show, may not have been asked for. Links must name them. */
export function linkWithin(stream, curves) {
  shown = { stream, curves };
}

export function linkTo(choices) {
  return `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value != null))}`;
}

/** The present address with some changes. Null takes a choice back. */
export const link = (changes) =>
  linkTo({ stream: shown.stream, ...Object.fromEntries(parameters()), ...changes });
export const incidentLink = (incident) => link({ incident, zoom: null });

/** `choice` is "zoom" or "span". */
export function zoomLink(choice, start, end) {
  const stretch = [start, end].map((time) => Number(time.toFixed(6))).join("_");
  return link({ ...(choice === "zoom" && shown.curves), [choice]: stretch });
}
