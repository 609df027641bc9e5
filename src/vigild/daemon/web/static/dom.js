// Elements are built from nodes and text, never parsed from strings, so names cannot become markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style")
      node.style.cssText = value; // The page's policy forbids the attribute.
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

function builder(create) {
  return (selector, ...rest) => {
    const [tag, ...classes] = selector.split(".");
    const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
    return fill(create(tag), { class: classes.join(" ") || null, ...attributes }, rest);
  };
}

export const find = (selector) => document.querySelector(selector);

/** html("p.muted", { title: "optional" }, ...children) */
export const html = builder((tag) => document.createElement(tag));
export const svg = builder((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

/** Make `node` look like `wanted`, keeping focus, scrolling and typing. A new data-key starts afresh. */
export function morph(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (!wanted.tagName || node.tagName !== wanted.tagName || node.dataset.key !== wanted.dataset.key) {
    node.replaceWith(wanted);
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else fill(node, { [name]: value }, []);
  }
  if (wanted.dataset.plot) return; // The chart library owns what is inside.
  const children = [...wanted.childNodes];
  while (node.childNodes.length > children.length) node.lastChild.remove();
  children.forEach((child, i) =>
    node.childNodes[i] ? morph(node.childNodes[i], child) : node.append(child),
  );
}

/** As `morph`. Focus follows its data-focus, even when a list changes its order. */
export function update(node, wanted) {
  const focused = document.activeElement?.dataset.focus;
  morph(node, wanted);
  if (!focused || document.activeElement?.dataset.focus === focused) return;
  find(`[data-focus="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}
