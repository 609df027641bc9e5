// The forms that change something, and what came of the last change.
import { html } from "./dom.js";
import { count } from "./format.js";
import { badge, card, prose } from "./parts.js";

const KINDS = ["fault", "normal"];
const SILENCES = { "1 hour": 3600, "4 hours": 14400, "1 day": 86400, "1 week": 604800 };

function outcome(key, { notice }) {
  return notice?.key === key && html(notice.failed ? "p.error" : "p.muted", { role: "status" }, notice.text);
}

const field = (name, label, more) =>
  html("input", { name, autocomplete: "off", "aria-label": label, ...more });

/** The name is filled in, so that one click is enough. Enter keeps the `kind` that the thing has. */
export function namingForm(view, { target, id, name, kind }) {
  const key = `${view.stream.name} ${target} ${id}`;
  return html(
    "form.naming",
    { "data-form": "label", "data-key": key, "data-target": target, "data-id": id, "data-kind": kind },
    field("name", `Name for this ${target}`, { value: name, required: true, list: "labels" }),
    html("button.unseen", { value: "", tabindex: -1, "aria-hidden": "true" }),
    html(
      "div",
      KINDS.map((kind) => html(`button.button.${kind}`, { value: kind }, `Name as ${kind}`)),
      target === "incident" &&
        html("button.button", { value: "false alarm", formnovalidate: true }, "False alarm"),
    ),
    outcome(key, view),
  );
}

export function suggestName([worst], fallback) {
  if (!worst || worst.value === worst.expected) return fallback;
  return `${worst.name.slice(-50)} ${worst.value > worst.expected ? "high" : "low"}`;
}

export function silenceForm(view) {
  const key = `${view.stream.name} silence`;
  const choice = ([text, seconds]) => html("option", { value: seconds }, `for ${text}`);
  return html(
    "form.silence",
    { "data-form": "silence", "data-key": key },
    view.stream.status.silenced_until
      ? html("button.button", { value: "end" }, "End the silence")
      : [
          html(
            "select",
            { name: "seconds", "aria-label": "Length of the silence" },
            Object.entries(SILENCES).map(choice),
          ),
          field("reason", "Reason for the silence", { placeholder: "Reason", maxlength: 200, size: 10 }),
          html("button.button", "Silence"),
        ],
    outcome(key, view),
  );
}

function labelRow({ name, kind, note, incidents, categories }, key) {
  const uses = [count(incidents.length, "incident"), count(categories.length, "state")];
  const choice = (each) => html("option", { selected: each === kind }, each);
  return html(
    "details.label",
    { "data-key": name },
    html(
      "summary.row",
      html("strong", name),
      badge(kind),
      html("span.grow.muted", prose(note)),
      html("small", uses.join(", ")),
      html("span.button", "Edit"),
    ),
    html(
      "form",
      { "data-form": "correct", "data-key": key, "data-name": name },
      field("name", "Name", { value: name, required: true }),
      html("select", { name: "kind", "aria-label": "Kind" }, KINDS.map(choice)),
      html(
        "textarea",
        { name: "note", rows: 2, placeholder: "What to do about it", "aria-label": "Note" },
        note,
      ),
      html("button.button.primary", "Save"),
      html("button.button.fault", { value: "remove", formnovalidate: true }, "Remove"),
    ),
  );
}

export function labels(view) {
  const { name, labels } = view.stream;
  const key = `${name} labels`;
  return card(
    "labels",
    "Labels",
    null,
    html(
      "div.list",
      labels.map((label) => labelRow(label, key)),
    ),
    html(
      "p.muted",
      !labels.length && "None yet. Name an incident or a state, and it is told by name from then on.",
    ),
    html(
      "datalist",
      { id: "labels" },
      labels.map((label) => html("option", { value: label.name })),
    ),
    outcome(key, view),
  );
}

export function tokenDialog({ overview, refusal }) {
  return html(
    "dialog.card",
    html(
      "form",
      { "data-form": "unlock" },
      html("h3", "Enter the token"),
      html("p.muted", "It is new each time the daemon starts. To read it, run this on the daemon’s host:"),
      html("pre", `sudo cat ${overview?.token_file ?? "STATE_DIR/token"}`),
      field("token", "Token", { type: "password", required: true }),
      html("p.error", { role: "alert" }, refusal),
      html(
        "div.chips",
        html("button.button.primary", "Unlock"),
        html("button.button", { type: "button", "data-lock": "cancel" }, "Cancel"),
      ),
    ),
  );
}
