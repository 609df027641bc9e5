// The whole page, as a function of what is known and what is chosen.
import { html } from "./dom.js";
import { fleetPage } from "./fleet.js";
import { tokenDialog } from "./forms.js";
import { paging } from "./paging.js";
import { badge, empty } from "./parts.js";
import { streamPage } from "./stream.js";
import { streamList } from "./streams.js";
import { timeline } from "./timeline.js";

function banner({ overview, live, problem, clock }) {
  const lock = overview?.unlocked ? "Lock" : "Unlock";
  return html(
    "header.banner",
    html(
      "a",
      { href: "#" },
      html("img", { src: document.querySelector("link[rel=icon]").href, alt: "" }),
      "vigild",
    ),
    html("span.grow.muted", overview?.node),
    html("small.zone", clock.note),
    !live
      ? badge("info", "backtest")
      : problem
        ? badge("critical", "offline")
        : overview && badge("normal", "live"),
    live && overview && html("button.button", { "data-lock": lock.toLowerCase() }, lock),
  );
}

function missing(name, live) {
  const why = live
    ? "It has been retired, archived or set aside, or has not sent a sample yet. See vigild status."
    : "It is not in this report.";
  return [
    empty(`There is no stream “${name}”`, why),
    html("a.button.alone", { href: "#" }, "Show all streams"),
  ];
}

function content(view) {
  if (view.locked)
    return [
      empty("This page is locked", "Beyond loopback, reading needs the token too."),
      html("button.button.primary.alone", { "data-lock": "unlock" }, "Unlock"),
    ];
  if (!view.overview) return null;
  if (view.stream) return streamPage(view);
  if (view.address.stream != null) return missing(view.address.stream, view.live);
  return view.overview.total
    ? fleetPage(view)
    : empty("No streams yet", "Each appears here with its first sample.");
}

/** The cards that are drawn to `view.width`. */
export const FITTED = { ".timeline": timeline, ".paging": paging };

export function layout(view) {
  return html(
    "div",
    { id: "app" },
    html(
      "div.masthead",
      banner(view),
      html(
        "p.problem",
        { role: "alert" },
        view.problem && `${view.problem} What is shown may be out of date.`,
      ),
    ),
    html(
      "div.body",
      view.overview?.total > 1 && streamList(view),
      html("main", { tabindex: -1, "data-key": view.stream?.name }, content(view)),
    ),
    view.live && tokenDialog(view),
  );
}
