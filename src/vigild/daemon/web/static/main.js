// Starts the page, and answers what the user does.
import { incidentLink, link, readAddress, takeToken } from "./address.js";
import { CHANGES } from "./changes.js";
import { find } from "./dom.js";
import { listenForUse, release } from "./hold.js";
import { draw, page, poll, refresh, source } from "./page.js";
import { Locked } from "./source.js";
import { listenForZooms } from "./zoom.js";

const CARDS = { incident: ".detail", state: ".card.state" };
let afterUnlock = null;

async function followAddress() {
  const [before, stream, token] = [page.address, page.stream?.name, takeToken()];
  if (token !== null && page.live) source.unlock(token);
  const address = readAddress();
  // A state or a zoom needs nothing new, so it shows at once, even while the daemon is down.
  if (page.overview && address.stream === before.stream && address.incident === before.incident) {
    page.address = address;
    draw();
  }
  await refresh();
  if (page.stream?.name !== stream) scrollTo(0, 0);
  const [, card] =
    Object.entries(CARDS).find(([name]) => page.address[name] && page.address[name] !== before[name]) ?? [];
  if (card) find(card)?.scrollIntoView({ block: "nearest" });
}

function askForToken(then) {
  afterUnlock = then;
  page.refusal = null;
  draw();
  find("dialog").showModal();
}

async function unlock(form) {
  source.unlock(form.elements.token.value);
  const wrong = "That is not the token.";
  page.refusal = await source.overview("").then(
    ({ unlocked }) => !unlocked && wrong,
    (error) => (error instanceof Locked ? wrong : error.message),
  );
  form.reset();
  if (!page.refusal) {
    find("dialog").close();
    await afterUnlock?.();
  }
  await refresh();
}

async function send(form, stream, change) {
  const [path, request, describe] = change;
  const { key } = form.dataset;
  try {
    page.notice = { key, text: describe(await source.change(path, { stream, ...request })) };
  } catch (error) {
    if (error instanceof Locked) return askForToken(() => send(form, stream, change));
    page.notice = { key, text: error.message, failed: true };
  }
  if (!page.notice.failed) release(form);
  await refresh();
}

const clicks = {
  state: (id) => (location.hash = link({ state: id })),
  incident: (id) => (location.hash = incidentLink(id)),
  skip: (selector) => find(selector).focus(),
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
  const form = event.target;
  if (form.dataset.form === "unlock") unlock(form);
  else send(form, page.stream.name, CHANGES[form.dataset.form](form, event.submitter?.value, page.stream));
});

addEventListener("input", ({ target }) => {
  if (target.type !== "search") return;
  page.search = target.value;
  refresh();
});

addEventListener("mousemove", ({ target, clientX, clientY }) => {
  const tip = find("#tip");
  tip.textContent = target.closest?.("[data-tip]")?.dataset.tip ?? "";
  tip.hidden = !tip.textContent;
  tip.style.translate = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20)}px ${clientY - tip.offsetHeight - 10}px`;
});

addEventListener("scroll", () => (find("#tip").hidden = true));
addEventListener("resize", () => draw());
addEventListener("hashchange", followAddress);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw({ afresh: true }));
listenForUse();
listenForZooms();

followAddress().then(() => {
  if (page.locked) askForToken(null);
  if (page.live) setTimeout(poll, 1000);
});
draw(); // While the daemon answers, the browser can load its fonts.
