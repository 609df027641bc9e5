// How a replay was run, and all that the terminal said of it.
import { html } from "./dom.js";
import { card } from "./parts.js";

const list = (facts) =>
  html(
    "dl.facts",
    Object.entries(facts).map(([name, text]) => [html("dt", name), html("dd", text)]),
  );

export function notes({ overview: { run } }) {
  return (
    run?.notes.length > 0 &&
    card(
      "notes",
      "Notes",
      null,
      html(
        "ul",
        run.notes.map((note) => html("li", note)),
      ),
    )
  );
}

export function summary({ overview: { run }, stream }) {
  return (
    run &&
    html(
      "div.pair",
      stream && card("summary", "Summary", null, list(stream.facts)),
      card("settings", "Settings", null, list(run.settings)),
    )
  );
}
