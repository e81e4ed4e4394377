// Builds elements. Strings only ever become text nodes, so nothing in a trace can be read as markup.

/** @typedef {Node | string | number | false | null | undefined} Single */
/** @typedef {Single | Children} Child What is false, null or empty is left out. */
/** @typedef {Child[]} Children */
/**
 * @template {string} Selector
 * @typedef {Selector extends `${infer Tag}.${string}` ? Tagged<Tag> : Tagged<Selector>} Selected
 */
/**
 * @template {string} Tag
 * @typedef {Tag extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Tag] : HTMLElement} Tagged
 */
/**
 * An element's properties, and its attributes and CSS variables, which have a dash.
 * @template Element
 * @typedef {{ [Name in Exclude<keyof Element, "innerHTML" | "outerHTML">]?: Element[Name] | null }
 *   & { [name: `${string}-${string}`]: string | number | boolean | null | undefined }} Properties
 */

/**
 * @template {string} Selector
 * @param {Selector} selector Such as "span.tag.edited". With no tag it is a div.
 * @param {Properties<Selected<Selector>> | null} [properties]
 * @param {Children} children
 * @returns {Selected<Selector>}
 */
export function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.className = classes.filter(Boolean).join(" ");
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("--")) node.style.setProperty(name, String(value));
    else if (name.includes("-") || name === "role") node.setAttribute(name, String(value));
    else Reflect.set(node, name, value);
  }
  node.append(...present(children));
  return /** @type {Selected<Selector>} */ (node);
}

/**
 * @param {Children} children
 * @returns {(Node | string)[]}
 */
export function present(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return present(child);
    return typeof child === "number" ? [String(child)] : child ? [child] : [];
  });
}

/** @type {Record<string, string>} */
const KEY_CAPS = { ArrowRight: "→", ArrowLeft: "←", ArrowDown: "↓", ArrowUp: "↑", Enter: "↵", Escape: "Esc" };

/**
 * @param {Child} caption
 * @param {(event: MouseEvent) => unknown} onPress
 * @param {Properties<HTMLButtonElement> & { kind?: string, key?: string }} [options]
 */
export function button(caption, onPress, { kind = "", key, ...properties } = {}) {
  const cap = key && el("kbd", { "aria-hidden": "true" }, KEY_CAPS[key] ?? key.toUpperCase());
  // The second half of a double click is not a second press.
  /** @param {MouseEvent} event */
  const onclick = (event) => event.detail < 2 && onPress(event);
  return el(`button.${kind}`, { type: "button", onclick, "data-key": key, ...properties }, caption, cap);
}

// Keeps the nodes whose inputs have not changed, so that redrawing disturbs no focus, selection or click.
export class NodeCache {
  /** @type {Map<string, { signature: string, node: unknown }>} */
  kept = new Map();
  /** @type {typeof this.kept} */
  used = new Map();

  /**
   * @template Built
   * @param {string} key
   * @param {unknown} inputs
   * @param {() => Built} build
   */
  once(key, inputs, build) {
    const signature = JSON.stringify(inputs);
    const old = this.kept.get(key);
    const entry = old?.signature === signature ? old : { signature, node: build() };
    this.used.set(key, entry);
    return /** @type {Built} */ (entry.node);
  }

  /**
   * @param {string} key
   * @param {string} selector
   * @param {Children} children
   */
  box(key, selector, ...children) {
    return this.fill(
      this.once(key, selector, () => el(selector)),
      children,
    );
  }

  /**
   * @param {HTMLElement} parent
   * @param {Children} children
   */
  fill(parent, children) {
    const wanted = present(children).filter((child) => child instanceof Node);
    for (const child of Array.from(parent.children)) if (!wanted.includes(child)) child.remove();
    wanted.forEach((child, place) => {
      if (parent.children[place] !== child) parent.insertBefore(child, parent.children[place] ?? null);
    });
    return parent;
  }

  finish() {
    [this.kept, this.used] = [this.used, new Map()];
  }
}

// A key presses the enabled button that shows it, unless the user is typing.
/** @param {HTMLElement} root */
function listenForKeys(root) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    if (!root.isConnected) return document.removeEventListener("keydown", listener);
    const target = event.composedPath()[0];
    const typing = target instanceof Element && target.matches("input:not([type=checkbox]), textarea, select, [contenteditable]");
    const covered = root.querySelector("dialog[open]") || document.querySelector("[role=dialog]");
    // Enter on a link or a button is that one's own.
    const taken = event.key === "Enter" && target instanceof Element && target.matches("a, button, summary");
    if (typing || covered || taken || event.isComposing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const match = [...root.querySelectorAll("button")].find((each) => each.dataset.key === key);
    if (!match || match.disabled) return;
    event.preventDefault();
    match.click();
  };
  document.addEventListener("keydown", listener);
}

/**
 * Streamlit calls a component's function again with each new data. The view lives on between calls.
 * @template Props
 * @param {new (root: HTMLElement) => import("../types").View<Props>} View
 */
export function mounted(View) {
  /** @type {WeakMap<ShadowRoot, import("../types").View<Props>>} */
  const views = new WeakMap();
  const latest = new WeakMap();
  /** @param {import("../types").Component<Props>} component */
  return (component) => {
    const host = component.parentElement;
    let view = views.get(host);
    if (!view?.root.isConnected) {
      view?.close?.();
      const root = host.appendChild(el(".root"));
      listenForKeys(root);
      views.set(host, (view = new View(root)));
    }
    view.update({ ...component, data: component.data[0] });
    latest.set(host, component);
    // When new data comes while the modules load, Streamlit cleans up after the earlier call though the view stays.
    return () => {
      if (latest.get(host) !== component) return;
      view.close?.();
      view.root.remove();
    };
  };
}
