// What each form asks of the daemon: the path, the request, and what to say when it is done.

const FALSE_ALARM = "false alarm";

export const CHANGES = {
  label({ dataset: { target, id, kind }, elements }, button, { labels }) {
    const typed = elements.name.value.trim();
    // Enter never changes a kind: not that of the label that was typed, nor else that of the state.
    const kept = labels.find(({ name }) => name === typed)?.kind ?? kind;
    const naming =
      button === FALSE_ALARM ? { name: FALSE_ALARM, kind: "normal" } : { name: typed, kind: button || kept };
    return ["label", { ...naming, [target]: Number(id) }, ({ name, kind }) => `Named “${name}”, as ${kind}.`];
  },

  correct({ dataset: { name }, elements }, button) {
    if (button === "remove") return ["unlabel", { name }, () => `Removed “${name}”.`];
    const correction = {
      name,
      new_name: elements.name.value,
      kind: elements.kind.value,
      note: elements.note.value,
    };
    return ["correct", correction, (label) => `Saved “${label.name}”.`];
  },

  silence({ elements: { seconds, reason } }, button) {
    const silence =
      button === "end" ? { seconds: null } : { seconds: Number(seconds.value), reason: reason.value };
    return ["silence", silence, () => null];
  },
};
