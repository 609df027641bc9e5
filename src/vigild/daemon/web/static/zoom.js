// Dragging across a chart, with a mouse or a finger, zooms it by way of the address.
import { zoomLink } from "./address.js";
import { find } from "./dom.js";

const LEAST_DRAG = 8; // Pixels.

/** The attributes of a chart whose zoom is `choice` in the address, and whose axis begins `inset` pixels in. */
export function zoomable(choice, { start, end }, inset = 0) {
  return { "data-zoom": choice, "data-start": start, "data-end": end, "data-inset": inset };
}

function drag(chart, from) {
  const { zoom, start, end, inset } = chart.dataset;
  const { left, right, top, height } = chart.getBoundingClientRect();
  const origin = left + Number(inset);
  const edges = (to) => [Math.max(Math.min(from, to), origin), Math.min(Math.max(from, to), right)];
  const timeAt = (x) => Number(start) + ((end - start) * (x - origin)) / (right - origin);
  const [brush, dragging] = [find("#brush"), new AbortController()];
  const listen = (type, listener) => addEventListener(type, listener, { signal: dragging.signal });
  const finish = () => {
    dragging.abort();
    brush.hidden = true;
  };
  listen("pointermove", ({ clientX }) => {
    const [low, high] = edges(clientX);
    brush.hidden = high - low < LEAST_DRAG;
    brush.style.cssText = `left: ${low}px; width: ${high - low}px; top: ${top}px; height: ${height}px`;
  });
  listen("pointercancel", finish);
  listen("pointerup", ({ clientX }) => {
    const [low, high] = edges(clientX);
    finish();
    if (high - low < LEAST_DRAG) return;
    // The click that ends a drag chooses nothing.
    addEventListener("click", (click) => click.stopPropagation(), {
      capture: true,
      signal: AbortSignal.timeout(0),
    });
    location.hash = zoomLink(zoom, timeAt(low), timeAt(high));
  });
}

export function listenForZooms() {
  addEventListener("pointerdown", ({ target, button, clientX }) => {
    const chart = target.closest?.("[data-zoom]");
    if (chart && !button) drag(chart, clientX);
  });
}
