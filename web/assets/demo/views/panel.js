import { fill, h } from "../dom.js";
import { text } from "../i18n.js";
import { onChange, showPanel, state } from "../store.js";
import { logo } from "./brand.js";
import { closeButton } from "./form.js";
import { myPacketsView } from "./my-packets.js";
import { packetView } from "./packet.js";

/** Beside the chat on a wide screen, and in its place on a narrow one. */
export function panelView() {
  const panel = h("aside", { className: "panel", tabIndex: -1 });
  const close = () => showPanel({ screen: "none" });
  let shownKey = "";
  let shownPanel = state.panel;
  let shownLifetime = new AbortController();
  /** Where the keyboard goes back to. @type {Element | null} */
  let opener = null;

  /** @param {AbortSignal} signal */
  function content(signal) {
    switch (state.panel.screen) {
      case "packet":
        return [closeButton(close), packetView(state.panel.id, signal)];
      case "mine":
        return [closeButton(close), myPacketsView(signal)];
      case "none":
        return [h("div", "empty", logo(), text.panelHint)];
    }
  }

  onChange(() => {
    const navigated = state.panel !== shownPanel;
    shownPanel = state.panel;
    if (navigated && !panel.contains(document.activeElement)) opener = document.activeElement;
    const key = JSON.stringify([state.panel, state.viewer]);
    if (key !== shownKey) {
      shownKey = key;
      shownLifetime.abort();
      shownLifetime = new AbortController();
      panel.dataset.screen = state.panel.screen;
      fill(panel, ...content(shownLifetime.signal));
      panel.scrollTop = 0;
    }
    if (!navigated) return;
    const next = state.panel.screen === "none" ? opener : (panel.querySelector("form input, form button") ?? panel);
    if (next instanceof HTMLElement) next.focus();
  });

  addEventListener("keydown", (event) => {
    // Escape also dismisses a dialog, or an input method's candidates.
    const isTaken = event.isComposing || document.querySelector("dialog[open]");
    if (event.key === "Escape" && state.panel.screen !== "none" && !isTaken) close();
  });
  return panel;
}
