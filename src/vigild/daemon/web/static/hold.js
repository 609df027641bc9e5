// The page follows the newest incident and the current state, but not away from someone who is naming one.
import { find } from "./dom.js";

const PATIENCE = 5000; // Milliseconds since the form was last touched.
let touched = null;

/** The id in the form for this target, while it is being used or has unsent typing. */
export function heldId(stream, target) {
  const form = find(`form.naming[data-target=${target}]`);
  if (!form || form.dataset.key !== `${stream} ${target} ${form.dataset.id}`) return null;
  const { value, defaultValue } = form.elements.name;
  const inUse = touched?.form === form && performance.now() - touched.time < PATIENCE;
  return inUse || value !== defaultValue ? Number(form.dataset.id) : null;
}

export function release(form) {
  form.reset();
  touched = null;
}

export function listenForUse() {
  for (const type of ["pointermove", "focusin", "keydown"]) {
    addEventListener(type, ({ target }) => {
      const form = target.closest?.("form.naming");
      if (form) touched = { form, time: performance.now() };
    });
  }
}
