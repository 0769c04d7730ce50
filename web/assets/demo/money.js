// Amounts are whole numbers of cents. They go to and from text as digits, never through a fraction.

/** The API's limit, which is well within the integers that a JavaScript number holds exactly. */
export const maxAmount = 1_000_000_000_000;

/**
 * Reads an amount as people type it: "19.90", "19,9", "¥1,990", "１９．９元", "19。9".
 * @param {string} typed
 * @returns {number | null} Null unless it is a whole number of cents from 1 to `maxAmount`.
 */
export function parseAmount(typed) {
  const plain = typed
    .normalize("NFKC")
    .trim()
    .replace(/^¥\s*|\s*[元块]$/g, "")
    .replace("。", ".");
  const hasThousands = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(plain);
  const match = /^(\d*)(?:[.,](\d{0,2}))?$/.exec(hasThousands ? plain.replaceAll(",", "") : plain);
  if (!match) return null;
  const [, whole = "", fraction = ""] = match;
  return parseWholeNumber(whole + fraction.padEnd(2, "0"), maxAmount);
}

/**
 * @param {string} typed
 * @param {number} max
 * @returns {number | null} Null unless it is from 1 to `max`.
 */
export function parseWholeNumber(typed, max) {
  const digits = typed.normalize("NFKC").trim();
  if (!/^(\d+|[1-9]\d{0,2}(,\d{3})+)$/.test(digits)) return null;
  const value = Number(digits.replaceAll(",", ""));
  return value >= 1 && value <= max ? value : null;
}

/** @param {number} amount */
export function formatAmount(amount) {
  const cents = BigInt(amount);
  return `¥${(cents / 100n).toLocaleString("en")}.${String(cents % 100n).padStart(2, "0")}`;
}
