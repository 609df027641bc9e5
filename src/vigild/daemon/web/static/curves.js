// An incident's evidence: each deviating feature in its own units, against what was expected.
import { link, zoomLink } from "./address.js";
import { html } from "./dom.js";
import { pair } from "./format.js";
import { arrow } from "./parts.js";

const LONG_PAUSE = 5; // Times all that follows it.

/** A lead-in from before a long pause would leave the incident no room. */
function firstShown({ times, since }) {
  const resumes = (time, i) => time <= since && time - times[i - 1] > LONG_PAUSE * (times.at(-1) - time);
  return times.slice(0, -1).findLast(resumes) ?? times[0];
}

/** The stretch that all curves show. */
export function stretchOf({ curves, address }) {
  const times = curves.flatMap((curve) =>
    curve.times.length ? [firstShown(curve), curve.times.at(-1)] : [],
  );
  const [start, end] = [Math.min(...times), Math.max(...times)];
  return address.zoom ?? { start, end: end > start ? end : start + 1 };
}

function figure({ name, since, furthest, expected, times }, index, { clock, evidenceOf }) {
  const [value, usual] = pair(furthest, expected);
  return html(
    "figure.curve",
    html(
      "figcaption",
      html("code", name),
      html("small.grow", since > evidenceOf.start && `from ${clock.at(since)}`),
      html("span.muted", "furthest ", html("strong.furthest", arrow(furthest, expected), value)),
      html("span.muted", "expected ", html("span.expected", usual)),
    ),
    times.length > 0 &&
      html("div.plot", { "data-plot": String(index), role: "img", "aria-label": `${name} over time` }),
  );
}

function controls(view) {
  const { start, end } = stretchOf(view);
  const onset = view.evidenceOf.start;
  const centre = onset > start && onset < end ? onset : (start + end) / 2;
  const closer = zoomLink("zoom", (start + centre) / 2, (end + centre) / 2);
  return html(
    "div.segments",
    html("a", { href: closer }, "Zoom in"),
    html("a", { href: link({ zoom: null }), "aria-current": !view.address.zoom && "true" }, "Whole"),
  );
}

export function curves(view) {
  const drawn = view.curves.some(({ times }) => times.length);
  return html(
    "div.evidence",
    html(
      "div.curves",
      view.curves.map((curve, index) => figure(curve, index, view)),
    ),
    drawn
      ? html(
          "footer",
          html(
            "div.legend",
            html("span", html("i.key"), "Value"),
            html("span", html("i.key.dashed.banded"), "Expected, with its band"),
            view.curves.some(({ thinned }) => thinned) &&
              html("span", "The middle shows only highs and lows"),
          ),
          controls(view),
        )
      : html("small", "The report had no room for these curves."),
  );
}
