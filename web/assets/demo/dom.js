/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Builds an element. Strings become text nodes, so nothing that a user typed is read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties A string is the class name.
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children They replace what it holds; empty ones are left out.
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @param {string} className
 * @param {string} label
 * @param {() => void} onclick
 */
export function button(className, label, onclick) {
  return h("button", { type: "button", className, onclick }, label);
}

/**
 * Returns a function that redraws the element only when its key has changed. Needless redraws would
 * drop the keyboard focus and make screen readers repeat themselves.
 * @param {Element} element
 * @returns {(key: unknown, draw: () => Child[]) => void}
 */
export function redrawOnChange(element) {
  /** @type {string | undefined} */
  let drawn;
  return (key, draw) => {
    const next = JSON.stringify([key]);
    if (next === drawn) return;
    drawn = next;
    fill(element, ...draw());
  };
}
