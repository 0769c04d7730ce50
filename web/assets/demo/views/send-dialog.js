/** @import { PacketDraft } from "../../../demo.js" */
import { sendPacket } from "../api.js";
import { h } from "../dom.js";
import { text } from "../i18n.js";
import { formatAmount, maxAmount, parseAmount, parseWholeNumber } from "../money.js";
import { currentUser, sampleUsers } from "../session.js";
import { maxSharesShown } from "../share-list.js";
import { state } from "../store.js";
import { amountInput, field, radio, readAmount, refuse, showPaymentDialog } from "./form.js";
import { nameOf } from "./people.js";

/** @typedef {keyof typeof text.kinds} Kind */
/** @typedef {ReturnType<typeof createInputs>} Inputs */

const kinds = /** @type {Kind[]} */ (Object.keys(text.kinds));
/** @type {Record<Kind, string>} */
const amountLabels = { lucky: text.total, equal: text.amountEach, exclusive: text.amount, passphrase: text.total };

function createInputs() {
  const others = sampleUsers.filter((userId) => userId !== currentUser());
  return {
    amount: amountInput({ placeholder: "0.00" }),
    count: h("input", { inputMode: "numeric", autocomplete: "off", value: "3" }),
    recipient: h("select", {}, ...others.map((value) => h("option", { value }, nameOf(value)))),
    passphrase: h("input", { autocomplete: "off" }),
    greeting: h("input", { autocomplete: "off", placeholder: text.defaultGreeting }),
  };
}

/**
 * @param {Kind} kind
 * @param {Inputs} inputs
 * @returns {PacketDraft}
 */
function readDraft(kind, inputs) {
  const amount = readAmount(inputs.amount);
  const greeting = inputs.greeting.value.trim() || text.defaultGreeting;
  if (kind === "exclusive") {
    return { kind: "EQUAL", totalAmount: amount, count: 1, greeting, recipientIds: [inputs.recipient.value] };
  }
  const count =
    parseWholeNumber(inputs.count.value, maxSharesShown) ?? refuse(inputs.count, text.badCount(maxSharesShown));
  if (kind === "equal") {
    if (amount * count > maxAmount) refuse(inputs.amount, text.totalTooLarge(formatAmount(maxAmount)));
    return { kind: "EQUAL", totalAmount: amount * count, count, greeting };
  }
  if (amount < count) refuse(inputs.amount, text.totalTooSmall(formatAmount(count)));
  if (kind === "lucky") return { kind: "LUCKY", totalAmount: amount, count, greeting };
  const passphrase = inputs.passphrase.value.trim() || refuse(inputs.passphrase, text.missingPassphrase);
  return { kind: "LUCKY", totalAmount: amount, count, greeting, passphrase };
}

/**
 * What the form would cost as it stands: 0 while it cannot be read.
 * @param {Kind} kind
 * @param {Inputs} inputs
 */
function previewTotal(kind, inputs) {
  const times = kind === "equal" ? (parseWholeNumber(inputs.count.value, maxSharesShown) ?? 0) : 1;
  const total = (parseAmount(inputs.amount.value) ?? 0) * times;
  return total > maxAmount ? 0 : total;
}

export function showSendDialog() {
  /** @type {Kind} */
  let kind = "lucky";
  const inputs = createInputs();
  const hint = h("p", "hint");
  const amountLabel = new Text();
  const total = h("b");
  const countField = field(text.shares, inputs.count);
  const recipientField = field(text.recipient, inputs.recipient);
  const passphraseField = field(text.passphrase, inputs.passphrase);

  /** @param {Kind} chosen */
  const draw = (chosen) => {
    kind = chosen;
    hint.textContent = text.kindHints[kind];
    amountLabel.data = amountLabels[kind];
    countField.hidden = kind === "exclusive";
    recipientField.hidden = kind !== "exclusive";
    passphraseField.hidden = kind !== "passphrase";
    total.textContent = formatAmount(previewTotal(kind, inputs));
  };
  inputs.amount.oninput = inputs.count.oninput = () => draw(kind);
  draw(kind);

  const choices = kinds.map((each) =>
    radio({ name: "kind", checked: each === kind, onchange: () => draw(each) }, text.kinds[each]),
  );
  showPaymentDialog(
    text.sendPacket,
    async (idempotencyKey) => sendPacket(readDraft(kind, inputs), idempotencyKey),
    h("fieldset", { className: "segments", ariaLabel: text.kind }, ...choices),
    hint,
    field(amountLabel, inputs.amount),
    countField,
    recipientField,
    passphraseField,
    field(text.greeting, inputs.greeting),
    h("p", "total", total, h("small", {}, `${text.balance} ${formatAmount(state.balance)}`)),
    h("button", "primary", text.send),
  );
}
