// Keeps what is known and chosen, and redraws the page when either changes.
import { morph } from "./dom.js";
import { BY_ROW, BY_TIME } from "./format.js";
import { FITTED, layout } from "./layout.js";
import { describeStates } from "./parts.js";
import { Daemon, Locked, Report } from "./source.js";

const FIRST_ROWS = 30; // Of each list, at first. The rest are out of sight, and follow once the page shows.

const find = (selector) => document.querySelector(selector);
const chartWidth = () => find(".timeline svg")?.clientWidth || 800;
const report = find("#report").textContent;
const source = report ? new Report(JSON.parse(report)) : new Daemon();
const page = { live: source.live, search: "", chosen: {} };
let latestRefresh = 0;
let afterUnlock = null;

function draw() {
  const { stream, chosen } = page;
  const view = { ...page, range: chosen.range, width: chartWidth(), rows: Infinity };
  if (stream && !find("main h1")) {
    view.rows = FIRST_ROWS;
    requestAnimationFrame(() => setTimeout(draw));
  }
  if (stream) {
    view.clock = page.live || stream.paging ? BY_TIME : BY_ROW;
    view.states = describeStates(stream);
    view.state =
      view.states.get(chosen.state) ??
      view.states.get(stream.status.category) ??
      view.states.values().next().value;
    view.incident = stream.incidents.find(({ id }) => id === chosen.incident) ?? stream.incidents[0];
    document.title = `${stream.name} · vigild`;
  }
  morph(find("#app"), layout(view));
  if (chartWidth() === view.width) return;
  view.width = chartWidth();
  for (const [selector, card] of Object.entries(FITTED)) if (find(selector)) morph(find(selector), card(view));
}

async function refresh() {
  const turn = ++latestRefresh;
  const news = { problem: null, locked: false };
  try {
    const look = (name) => (name == null ? null : source.stream(name));
    [news.overview, news.stream] = await Promise.all([source.overview(page.search), look(page.name)]);
    // None was asked for, or it has been retired.
    news.stream ??= await look(news.overview.streams[0]?.name);
    news.name = news.stream?.name ?? page.name;
  } catch (error) {
    Object.assign(
      news,
      error instanceof Locked
        ? { locked: true, overview: null, stream: null }
        : { problem: error.message, stream: page.stream },
    );
  }
  if (turn !== latestRefresh) return;
  if (news.stream?.name !== page.stream?.name) page.chosen = {};
  Object.assign(page, news);
  draw();
}

async function poll() {
  const began = performance.now();
  try {
    if (!document.hidden) await refresh();
  } finally {
    setTimeout(poll, Math.min(10_000, Math.max(1000, 10 * (performance.now() - began))));
  }
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  if (address.has("token") && page.live) {
    source.unlock(address.get("token"));
    address.delete("token");
    history.replaceState(null, "", `#${address}`);
  }
  page.name = address.get("stream");
  return refresh();
}

function askForToken(then) {
  afterUnlock = then;
  find("dialog").showModal();
}

async function sendLabel(key, change) {
  try {
    await source.label(change);
    page.notice = { key, text: `Named “${change.name}”, as ${change.kind}.` };
  } catch (error) {
    if (error instanceof Locked) return askForToken(() => sendLabel(key, change));
    page.notice = { key, text: error.message, failed: true };
  }
  await refresh();
}

const forms = {
  label(form, button) {
    const { key, target, id } = form.dataset;
    return sendLabel(key, {
      stream: page.stream.name,
      name: form.elements.name.value.trim(),
      kind: button.value,
      [target]: Number(id),
    });
  },
  async unlock(form) {
    source.unlock(form.elements.token.value);
    form.reset();
    page.refused = await source.overview("").then(
      ({ unlocked }) => !unlocked,
      () => true,
    );
    if (!page.refused) {
      find("dialog").close();
      await afterUnlock?.();
    }
    await refresh();
  },
};

function choose(what, value, reveal) {
  page.chosen[what] = value;
  draw();
  find(reveal).scrollIntoView({ block: "nearest", behavior: "smooth" });
}

const clicks = {
  stream: (name) => (location.hash = new URLSearchParams({ stream: name })),
  state: (id) => choose("state", Number(id), ".card.state"),
  incident: (id) => choose("incident", Number(id), ".detail"),
  range: (name) => choose("range", name, ".timeline"),
  lock(action) {
    if (action === "unlock") return askForToken(null);
    if (action === "cancel") return find("dialog").close();
    source.lock();
    refresh();
  },
};

addEventListener("click", ({ target }) => {
  for (const [name, act] of Object.entries(clicks)) {
    const node = target.closest(`[data-${name}]`);
    if (node) return act(node.dataset[name]);
  }
});

addEventListener("submit", (event) => {
  event.preventDefault();
  forms[event.target.dataset.form](event.target, event.submitter);
});

// The page follows the newest incident and the current state, but not away from someone who is naming one.
for (const type of ["pointerover", "focusin"]) {
  addEventListener(type, ({ target }) => {
    const form = target.closest?.("form.naming")?.dataset;
    if (form) page.chosen[form.target === "incident" ? "incident" : "state"] = Number(form.id);
  });
}

addEventListener("input", ({ target }) => {
  if (target.type !== "search") return;
  page.search = target.value;
  refresh();
});

addEventListener("pointermove", ({ target, clientX, clientY }) => {
  const tip = find("#tip");
  tip.textContent = target.closest?.("[data-tip]")?.dataset.tip ?? "";
  tip.hidden = !tip.textContent;
  tip.style.translate = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20)}px ${clientY - tip.offsetHeight - 10}px`;
});

addEventListener("scroll", () => (find("#tip").hidden = true));
addEventListener("resize", draw);
addEventListener("hashchange", followAddress);

followAddress().then(() => {
  if (page.locked) askForToken(null);
  if (page.live) setTimeout(poll, 1000);
});
draw(); // While the daemon answers, the browser can load its fonts.
