import { button, h } from "../dom.js";
import { text } from "../i18n.js";
import { formatAmount } from "../money.js";
import { availableUsers, currentUser, isService } from "../session.js";
import { onChange, showPanel, state, switchUser } from "../store.js";
import { brandView } from "./brand.js";
import { radio } from "./form.js";
import { avatar, nameOf } from "./people.js";
import { serviceTokenCommand } from "./token-help.js";
import { showTopUpDialog } from "./top-up-dialog.js";

export function sidebarView() {
  return h(
    "header",
    "sidebar",
    brandView(),
    userPicker(),
    walletCard(),
    !isService && h("p", "rights", text.needsService, h("code", {}, serviceTokenCommand)),
    h("a", { className: "playground-link", href: `./${location.hash}` }, text.playground),
  );
}

function userPicker() {
  const choices = availableUsers.map((userId) =>
    radio(
      { name: "user", checked: userId === currentUser(), onchange: () => switchUser(userId) },
      avatar(userId),
      h("bdi", {}, nameOf(userId)),
    ),
  );
  return h("fieldset", "users", h("legend", {}, text.actAs), ...choices);
}

function walletCard() {
  const balance = h("b", "balance", "…");
  const topUp = button("chip", text.topUp, showTopUpDialog);
  topUp.disabled = !isService;
  onChange(() => {
    balance.textContent = state.viewer === currentUser() ? formatAmount(state.balance) : "…";
  });
  return h(
    "div",
    "wallet",
    h("p", {}, h("small", {}, text.balance), balance),
    topUp,
    button("chip", text.myPackets, () => showPanel({ screen: "mine" })),
  );
}
