// The list of streams, and the words for the condition that a stream is in.
import { linkTo } from "./address.js";
import { html } from "./dom.js";
import { count, grouped } from "./format.js";
import { SEVERITIES } from "./parts.js";

const WORDS = { offline: "node offline", stopped: "stopped in warm-up", calm: "no incident" };

export const toneOf = (condition) =>
  SEVERITIES.includes(condition) ? condition : condition === "calm" ? "normal" : "idle";
export const wordsOf = (condition) => WORDS[condition] ?? condition;

function remark({ condition, label, pages }) {
  if (pages) return count(pages, "page");
  return toneOf(condition) === "idle" ? wordsOf(condition) : (label ?? (condition !== "calm" && condition));
}

export function streamList({ overview, address, rows }) {
  const row = (line) =>
    html(
      "a.row",
      {
        href: linkTo({ stream: line.name }),
        title: line.name,
        "data-focus": `stream ${line.name}`,
        "aria-current": line.name === address.stream && "true",
      },
      html(`i.dot.${toneOf(line.condition)}`),
      html("span.grow", line.name),
      html("small", remark(line)),
    );
  const hidden = overview.found - overview.streams.length;
  return html(
    "nav",
    { "aria-label": "Streams" },
    html("button.button.skip", { "data-skip": "main" }, "Skip the list of streams"),
    html(
      "div.top",
      html("a.row", { href: "#", "aria-current": address.stream == null && "true" }, html("strong", "Fleet")),
      html("input", {
        type: "search",
        placeholder: `Search ${count(overview.total, "stream")}`,
        "aria-label": "Search streams",
      }),
    ),
    html(
      "div.rows",
      overview.streams.slice(0, rows).map(row),
      hidden > 0 && html("small.more", `${grouped(hidden)} more: search to find them`),
      !overview.found && html("small.more", "No stream matches"),
    ),
  );
}
