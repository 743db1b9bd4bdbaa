// Building and updating the document. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | ReadonlyArray<Leaf | ReadonlyArray<Leaf | ReadonlyArray<Leaf>>>} Child */
/** @typedef {{[name: string]: string | number | boolean | null | undefined | ((event: Event) => unknown)}} Attributes */

/** @param {unknown[]} children @returns {Node[]} */
function nodes(children) {
  const shown = children.flat(Infinity).filter((child) => child || child === 0);
  return shown.map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/**
 * Makes an element: `h("p.quiet", { id: "a" }, "text")`. An attribute that starts with `--` is a CSS variable.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector
 * @param {...(Child | Attributes)} parts
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(/** @type {Tag} */ (tag));
  element.classList.add(...classes.filter(Boolean));
  const attributes = parts[0]?.constructor === Object ? /** @type {Attributes} */ (parts.shift()) : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else element.setAttribute(name, String(value));
  }
  for (const node of nodes(parts)) element.append(node);
  return element;
}

/** @param {Node} node */
const identity = (node) =>
  node instanceof HTMLElement ? `${node.tagName} ${node.dataset.key ?? node.classList[0]}` : node.nodeName;

/** Attributes that belong to the person at the screen: what they unfolded, and what they have pressed. */
const THEIRS = ["open", "aria-busy"];

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (THEIRS.includes(name) || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      // The Content-Security-Policy refuses a style attribute, but not the same change made this way.
      else if (name === "style") old.style.cssText = value;
      else old.setAttribute(name, value);
    }
    old.onclick = fresh.onclick;
    draw(old, [...fresh.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  return old;
}

/**
 * Gives `parent` these children, keeping each old one that has the same tag and `data-key` (or first class). So focus,
 * a selection and a finger on a button all outlast other people's moves. Not for form fields.
 * @param {HTMLElement} parent
 * @param {...Child} children
 */
export function draw(parent, ...children) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of parent.childNodes) spare.set(identity(node), [...(spare.get(identity(node)) ?? []), node]);
  const wanted = nodes(children).map((fresh) => {
    const old = spare.get(identity(fresh))?.shift();
    return old ? update(old, fresh) : fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  wanted.forEach((node, place) => {
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
  });
}

/** Replaces all of `parent`'s children. @param {HTMLElement} parent @param {...Child} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodes(children));
}
