import { button, fill, h } from "../dom.js";
import { describeError, text } from "../i18n.js";
import { crowdSize, shareCount, startRush } from "../rush.js";
import { isService } from "../session.js";
import { onChange, state } from "../store.js";
import { logo } from "./brand.js";
import { problemLine } from "./form.js";
import { messageView } from "./message.js";
import { showSendDialog } from "./send-dialog.js";

/** Within this distance of the end, the reader is following the chat rather than its history. */
const followDistancePx = 200;

export function chatView() {
  const connection = h("span", { role: "status" });
  const problem = problemLine();
  onChange(() => {
    if (connection.dataset.status !== state.connection) fill(connection, text.connection[state.connection]);
    connection.dataset.status = state.connection;
    problem.textContent = state.error ? describeError(state.error) : "";
  });
  return h(
    "main",
    "chat",
    h("header", {}, h("h1", {}, text.chatTitle), connection),
    messageList(),
    problem,
    ...composer(),
  );
}

function messageList() {
  /** @type {Map<string, ReturnType<typeof messageView>>} */
  const messages = new Map();
  const list = h("ol");
  const empty = h(
    "div",
    { className: "empty", hidden: true },
    logo(),
    h("h2", {}, text.emptyChatTitle),
    text.emptyChat,
  );
  const scroller = h("div", "messages", list, empty);

  onChange(() => {
    let follow = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < followDistancePx;
    for (const [id, message] of messages) {
      if (state.chatIds.includes(id)) continue;
      message.element.remove();
      messages.delete(id);
    }
    state.chatIds.forEach((id, index) => {
      const packet = state.packets.get(id);
      if (!packet) return;
      let message = messages.get(id);
      if (!message) {
        message = messageView(packet);
        messages.set(id, message);
        list.insertBefore(message.element, list.children[index] ?? null);
        follow ||= packet.senderId === state.viewer;
      }
      message.draw(packet);
    });
    empty.hidden = !state.viewer || messages.size > 0;
    if (follow) scroller.scrollTop = scroller.scrollHeight;
  });
  return scroller;
}

function composer() {
  const rushProblem = problemLine();
  const rushButton = button("secondary", text.rush, async () => {
    rushButton.disabled = true;
    fill(rushProblem);
    await startRush().catch((error) => fill(rushProblem, describeError(error)));
    rushButton.disabled = false;
  });
  rushButton.title = text.rushHint(crowdSize, shareCount);
  rushButton.disabled = !isService;
  return [rushProblem, h("footer", "composer", button("primary", text.sendPacket, showSendDialog), rushButton)];
}
