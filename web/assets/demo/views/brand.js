import { button, h } from "../dom.js";
import { switchLanguage, text } from "../i18n.js";

export function logo() {
  return h("img", { src: "assets/icon.svg", alt: "" });
}

export function brandView() {
  return h(
    "div",
    "brand",
    logo(),
    h("p", {}, h("b", {}, "Hongbao"), h("small", {}, text.tagline)),
    button("chip", text.otherLanguage, switchLanguage),
  );
}
