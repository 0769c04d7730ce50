/** @import { Child } from "../dom.js" */
import { newIdempotencyKey } from "../../connection.js";
import { button, h } from "../dom.js";
import { describeError, text } from "../i18n.js";
import { parseAmount } from "../money.js";
import { refresh } from "../store.js";

/**
 * @param {Child} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", "field", h("span", {}, label), control);
}

/**
 * @param {Partial<HTMLInputElement>} properties
 * @param {Child[]} label
 */
export function radio(properties, ...label) {
  return h("label", "choice", h("input", { type: "radio", ...properties }), ...label);
}

/** Takes no room until it holds a message, which screen readers then announce. */
export function problemLine() {
  return h("p", { className: "problem", role: "alert" });
}

/** @param {() => void} onclick */
export function closeButton(onclick) {
  return Object.assign(button("close", "×", onclick), { ariaLabel: text.close });
}

/**
 * Not `type="number"`, which reads amounts as fractions and refuses full-width digits.
 * @param {Partial<HTMLInputElement>} properties
 */
export function amountInput(properties) {
  return h("input", { inputMode: "decimal", autocomplete: "off", autofocus: true, ...properties });
}

/** @param {HTMLInputElement} input */
export function readAmount(input) {
  return parseAmount(input.value) ?? refuse(input, text.badAmount);
}

/**
 * Ends a submission, and puts the cursor where the mistake is.
 * @param {HTMLInputElement} input
 * @param {string} message
 * @returns {never}
 */
export function refuse(input, message) {
  input.focus();
  throw new Error(message);
}

/**
 * A form that runs one submission at a time, and shows why it failed.
 * @param {() => Promise<void>} submit
 * @param {Child[]} children
 */
export function form(submit, ...children) {
  const problem = problemLine();
  const element = h("form", { oninput: () => problem.replaceChildren() }, ...children, problem);
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    problem.textContent = await submit().then(() => "", describeError);
    element.ariaBusy = null;
    refresh();
  };
  return element;
}

/**
 * Shows a form that moves money. It has one idempotency key, so that submitting it again after a
 * lost answer cannot pay twice.
 * @param {string} title
 * @param {(idempotencyKey: string) => Promise<unknown>} submit
 * @param {Child[]} children
 */
export function showPaymentDialog(title, submit, ...children) {
  const idempotencyKey = newIdempotencyKey();
  const dialog = h("dialog", { ariaLabel: title, onclose: () => dialog.remove() });
  const payAndClose = async () => {
    await submit(idempotencyKey);
    dialog.close();
  };
  dialog.append(
    h("h2", {}, title),
    form(payAndClose, ...children),
    closeButton(() => dialog.close()),
  );
  document.body.append(dialog);
  dialog.showModal();
}
