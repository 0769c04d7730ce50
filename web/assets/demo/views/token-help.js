import { h } from "../dom.js";
import { text } from "../i18n.js";
import { groupId, sampleUsers } from "../session.js";
import { brandView } from "./brand.js";
import { field } from "./form.js";

export const serviceTokenCommand = "hongbao token --service demo";

/** @param {string} title What is wrong with the link. */
export function tokenHelpView(title) {
  const input = h("input", { required: true, autocomplete: "off", spellcheck: false });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    // People paste the whole link, or the header's value, as often as the token alone.
    location.hash = `token=${input.value.trim().replace(/^.*#token=|^Bearer\s+/i, "")}`;
  };
  return h(
    "main",
    "token-help",
    brandView(),
    h("h1", {}, title),
    h("p", {}, text.howToGetToken, h("code", {}, serviceTokenCommand)),
    h("p", {}, text.orUserToken, h("code", {}, `hongbao token --group ${groupId} ${sampleUsers[0]}`)),
    h("form", { onsubmit }, field(text.pasteToken, input), h("button", "primary", text.enter)),
  );
}
