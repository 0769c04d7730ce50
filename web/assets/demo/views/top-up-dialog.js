import { deposit } from "../api.js";
import { h } from "../dom.js";
import { text } from "../i18n.js";
import { amountInput, field, readAmount, showPaymentDialog } from "./form.js";

export function showTopUpDialog() {
  const amount = amountInput({ value: "200.00" });
  showPaymentDialog(
    text.topUp,
    async (idempotencyKey) => deposit(readAmount(amount), idempotencyKey),
    h("p", "hint", text.topUpHint),
    field(text.amount, amount),
    h("button", "primary", text.topUp),
  );
  amount.select();
}
