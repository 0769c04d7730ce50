// The pieces that both screens of the panel are made of.
/** @import { Child } from "../dom.js" */
import { h } from "../dom.js";
import { formatAmount } from "../money.js";
import { avatar } from "./people.js";

/**
 * @param {string} userId
 * @param {string} title
 */
export function coverTitle(userId, title) {
  return h("h2", {}, avatar(userId), h("bdi", {}, title));
}

/**
 * @param {number} amount
 * @param {string} caption
 */
export function coverAmount(amount, caption) {
  return h("p", "share", h("b", {}, formatAmount(amount)), h("small", {}, caption));
}

/**
 * @param {string} value
 * @param {string} caption
 */
export function stat(value, caption) {
  return h("p", {}, h("b", {}, value), h("small", {}, caption));
}

/**
 * The cells of a line in a list: someone's face, a title over a remark, and an amount.
 * @param {string} userId
 * @param {string} title
 * @param {Child} remark
 * @param {number} amount
 */
export function rowCells(userId, title, remark, amount) {
  return [
    avatar(userId),
    h("span", "row-text", h("bdi", {}, title), remark && h("small", {}, remark)),
    h("b", {}, formatAmount(amount)),
  ];
}
