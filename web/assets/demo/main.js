import { token } from "../connection.js";
import { fill, h } from "./dom.js";
import { ApiError } from "./http.js";
import { text } from "./i18n.js";
import { mayJoinChat, subject } from "./session.js";
import { onChange, start, state } from "./store.js";
import { chatView } from "./views/chat.js";
import { panelView } from "./views/panel.js";
import { sidebarView } from "./views/sidebar.js";
import { tokenHelpView } from "./views/token-help.js";

function showApp() {
  fill(document.body, h("div", "app", sidebarView(), chatView(), panelView()));
  const signedIn = new AbortController();
  onChange(() => {
    if (!(state.error instanceof ApiError && state.error.code === "UNAUTHENTICATED")) return;
    signedIn.abort();
    fill(document.body, tokenHelpView(text.badTokenTitle));
  }, signedIn.signal);
  start();
}

document.documentElement.lang = text.locale;
if (!token) fill(document.body, tokenHelpView(text.noTokenTitle));
else if (!subject) fill(document.body, tokenHelpView(text.badTokenTitle));
else if (!mayJoinChat) fill(document.body, tokenHelpView(text.notMemberTitle));
else showApp();
