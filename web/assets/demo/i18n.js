import { ApiError } from "./http.js";
import { en } from "./locales/en.js";
import { zh } from "./locales/zh.js";

const languageKey = "hongbao.demo.language";

export const text = (localStorage.getItem(languageKey) ?? navigator.language).startsWith("zh") ? zh : en;

export function switchLanguage() {
  localStorage.setItem(languageKey, (text === en ? zh : en).locale);
  location.reload();
}

/** @param {string} instant */
export function formatTime(instant) {
  const date = new Date(instant);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(text.locale, { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}

/** @param {unknown} error */
export function describeError(error) {
  /** @type {Record<string, string>} */
  const byCode = text.errors;
  if (error instanceof ApiError) return byCode[error.code] ?? error.message;
  return error instanceof Error ? error.message : String(error);
}
