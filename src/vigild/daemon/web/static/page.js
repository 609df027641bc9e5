// Keeps what is known, and redraws the page when that or the address changes.
import { linkWithin, readAddress } from "./address.js";
import { find, morph, update } from "./dom.js";
import { gravest } from "./fleet.js";
import { heldId } from "./hold.js";
import { FITTED, layout } from "./layout.js";
import { describeStates } from "./parts.js";
import { drawPlots } from "./plots.js";
import { Daemon, Locked, Report } from "./source.js";

const FIRST_ROWS = 30; // Of each list, at first. The rest are out of sight, and follow once the page shows.

const report = find("#report").textContent;
export const source = report ? new Report(JSON.parse(report)) : new Daemon();
export const page = { live: source.live, clockOf: source.clockOf, search: "", address: {}, curves: [] };
let latestRefresh = 0;
let painted = false;

const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then));
const chartWidth = () => find(".timeline svg")?.clientWidth || 800;

function chosenState({ stream, address, states }) {
  const wanted = [Number(address.state), heldId(stream.name, "category"), stream.status.category];
  return wanted.map((category) => states.get(category)).find(Boolean) ?? states.values().next().value;
}

function chosenIncident({ name, incidents }, address) {
  const wanted = address.incident ? Number(address.incident) : heldId(name, "incident");
  return incidents.find(({ id }) => id === wanted) ?? (address.incident ? null : incidents[0]);
}

export function draw({ afresh } = {}) {
  const { stream, evidenceOf } = page;
  const clock = source.clockOf(stream?.name ?? evidenceOf?.stream);
  const view = { ...page, clock, width: chartWidth(), rows: painted ? Infinity : FIRST_ROWS };
  if (stream) {
    view.states = describeStates(stream);
    view.state = chosenState(view);
    view.incident = evidenceOf;
  }
  document.title = stream ? `${stream.name} · vigild` : "vigild";
  linkWithin(stream?.name, { stream: stream?.name ?? evidenceOf?.stream, incident: evidenceOf?.id });
  update(find("#app"), layout(view));
  if (chartWidth() !== view.width) {
    view.width = chartWidth();
    for (const [selector, card] of Object.entries(FITTED))
      if (find(selector)) morph(find(selector), card(view));
  }
  if (painted) drawPlots(view, afresh);
  else if (page.overview) afterPaint(() => afterPaint(drawTheRest));
}

function drawTheRest() {
  painted = true;
  draw();
}

/** A resolved incident's curves never change, so they are fetched once. */
async function evidence(name, incident) {
  const evidenceKey = incident?.end != null && `${incident.id} ${name}`;
  if (evidenceKey && evidenceKey === page.evidenceKey) return { evidenceOf: incident };
  return {
    evidenceOf: incident,
    evidenceKey,
    curves: incident ? await source.curves(name, incident.id) : [],
  };
}

async function gather(address) {
  const named = address.stream != null;
  const [overview, found] = await Promise.all([
    source.overview(page.search),
    named ? source.stream(address.stream) : source.fleet(),
  ]);
  const lone = !named && overview.total === 1 && overview.streams[0];
  const stream = named ? found : lone ? await source.stream(lone.name) : null;
  const incident = stream ? chosenIncident(stream, address) : named ? null : gravest(found);
  const shown = await evidence(stream?.name ?? incident?.stream, incident);
  return { address, overview, stream, fleet: named ? null : found, ...shown };
}

export async function refresh() {
  const turn = ++latestRefresh;
  const news = await gather(readAddress()).catch((error) =>
    error instanceof Locked ? { locked: true, overview: null, stream: null } : { problem: error.message },
  );
  if (turn !== latestRefresh) return;
  Object.assign(page, { problem: null, locked: false }, news);
  draw();
}

export async function poll() {
  const began = performance.now();
  try {
    if (!document.hidden) await refresh();
  } finally {
    setTimeout(poll, Math.min(10_000, Math.max(1000, 10 * (performance.now() - began))));
  }
}
