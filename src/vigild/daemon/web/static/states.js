// The states as a map and as a tree, and the chosen one in full.
import { link } from "./address.js";
import { html, svg } from "./dom.js";
import { count, number, sum } from "./format.js";
import { namingForm, suggestName } from "./forms.js";
import { badge, card, comparison, empty, prose, swatch } from "./parts.js";

const HEXAGON = "0,-.54 .47,-.27 .47,.27 0,.54 -.47,.27 -.47,-.27";
const total = (states) => sum(states.map(({ samples }) => samples));

function map({ stream, states, state: chosen, live }) {
  const { cells, places } = stream.map;
  const [width, height] = [0, 1].map((axis) => Math.max(...cells.map((cell) => cell[axis])));
  const most = Math.max(...stream.states.map(({ samples }) => samples), 2);
  const shown = Object.keys(places).length;
  const marker = ([category, cell]) => {
    const state = states.get(Number(category));
    return svg(
      "g.marker",
      {
        style: `transform: translate(${cells[cell][0]}px, ${cells[cell][1]}px)`,
        "data-state": category,
        "data-tip": `${state.name}\n${count(state.samples, "sample")}`,
        "aria-current": state === chosen && "true",
      },
      svg("polygon", { points: HEXAGON }),
      live &&
        state.category === stream.status.category &&
        svg("circle.now", { r: 0.44, stroke: state.colour }),
      svg("circle", { r: 0.28 + (0.12 * Math.log1p(state.samples)) / Math.log1p(most), fill: state.colour }),
      svg(
        "text",
        { transform: `scale(${category.length > 2 ? 0.02 : 0.026})`, y: 4 },
        category.length > 4 ? `…${category.slice(-2)}` : category,
      ),
    );
  };
  return card(
    "map",
    "Map",
    html("small", shown < states.size ? `${shown} of ${states.size} states` : "Similar states lie close"),
    svg(
      "svg",
      { viewBox: `-.6 -.6 ${width + 1.2} ${height + 1.2}`, role: "img", "aria-label": "Map of the states" },
      svg(
        "g.cells",
        cells.map(([x, y, relief]) =>
          svg("polygon", {
            points: HEXAGON,
            transform: `translate(${x} ${y})`,
            "fill-opacity": 0.06 + 0.16 * relief,
          }),
        ),
      ),
      svg("g", Object.entries(places).map(marker)),
    ),
  );
}

function tree({ stream, states, state: chosen, live, rows }) {
  const families = [...Map.groupBy(states.values(), ({ family }) => family)].slice(0, rows);
  const all = total(stream.states) || 1;
  const share = (samples) => (samples / all < 0.001 ? "<0.1%" : `${number((100 * samples) / all, 2)}%`);
  const leaf = (state) =>
    html(
      "a.row",
      { href: link({ state: state.category }), "aria-current": state === chosen && "true" },
      swatch(state),
      html("span.grow", state.name, state.label && html("small", ` · ${state.category}`)),
      live && state.category === stream.status.category && badge("info", "now"),
      html("small", share(state.samples)),
    );
  const branch = ([family, members]) =>
    html(
      "details",
      { open: true },
      html("summary", `Family ${family} `, html("small", count(members.length, "state"))),
      html("div.leaves", members.slice(0, rows).map(leaf)),
    );
  return card(
    "tree",
    "Category tree",
    html("small", "Share of samples"),
    html("div.scroll", { "data-key": stream.name }, html("div.rows", families.map(branch))),
  );
}

function detail(view) {
  const { state, clock } = view;
  const differs = !state.commonest && state.traits.length > 0;
  const fact = (name, value) => html("div", html("dt", name), html("dd", value));
  return card(
    "state",
    [swatch(state), html("span", state.name)],
    badge(state.role),
    state.note && html("p.muted", prose(state.note)),
    html(
      "dl",
      clock.timed && [
        fact("First seen", clock.at(state.first_seen)),
        fact("Last seen", clock.at(state.last_seen)),
      ],
      fact("Seen", `${count(state.visits, "visit")}, ${count(state.samples, "sample")}`),
      fact(`Category ${state.category}`, `Family ${state.family}, ${count(state.variants, "variant")}`),
    ),
    state.traits.length
      ? comparison(state.traits, differs ? ["Here", "Usually"] : ["Typical"])
      : html("p.muted", "Its levels are within the noise of the commonest state’s."),
    view.live &&
      namingForm(view, {
        target: "category",
        id: state.category,
        name: state.like ?? (state.commonest ? "usual" : suggestName(state.traits, state.name)),
        kind: state.kind,
      }),
  );
}

export function states(view) {
  if (!view.states.size)
    return card("states", "States", null, empty("No states yet", "The first ones form during the warm-up."));
  return html("div.states", map(view), tree(view), detail(view));
}
