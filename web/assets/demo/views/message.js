/** @import { Packet, ViewedPacket } from "../../../demo.js" */
import { h, redrawOnChange } from "../dom.js";
import { formatTime, text } from "../i18n.js";
import { formatAmount } from "../money.js";
import { isClosed, showPanel, state } from "../store.js";
import { logo } from "./brand.js";
import { avatar, nameOf } from "./people.js";

/** @param {Packet} packet */
function kindOf(packet) {
  if (packet.exclusive) return text.kinds.exclusive;
  if (packet.needsPassphrase) return text.kinds.passphrase;
  return packet.kind === "LUCKY" ? text.kinds.lucky : text.kinds.equal;
}

/** @param {ViewedPacket} packet */
function statusOf(packet) {
  if (packet.myRecord) return text.youGot(formatAmount(packet.myRecord.amount));
  return packet.myStatus ? text.statuses[packet.myStatus] : text.tapToOpen;
}

/** @param {ViewedPacket} packet */
function activityOf(packet) {
  const names = packet.firstWinners.nodes.map(({ userId }) => nameOf(userId));
  if (names.length === 0) return [];
  const others = packet.count - packet.remainingCount - names.length;
  return [
    h("span", {}, text.openedBy(names, others)),
    packet.bestLuck && h("span", "luck", `${text.bestLuck} · ${nameOf(packet.bestLuck.userId)}`),
  ];
}

/**
 * One envelope in the chat. Its button outlives redraws, so it keeps the keyboard focus.
 * @param {Packet} sent
 */
export function messageView({ id, senderId, createdAt }) {
  const envelope = h("button", { className: "envelope", onclick: () => showPanel({ screen: "packet", id }) });
  const activity = h("p", "activity");
  const byline = h(
    "p",
    "byline",
    h("bdi", {}, nameOf(senderId)),
    h("time", { dateTime: createdAt }, formatTime(createdAt)),
  );
  const element = h("li", "message", avatar(senderId), byline, envelope, activity);
  const drawEnvelope = redrawOnChange(envelope);
  const drawActivity = redrawOnChange(activity);

  /** @param {ViewedPacket} packet */
  function draw(packet) {
    element.classList.toggle("mine", senderId === state.viewer);
    envelope.classList.toggle("spent", packet.myStatus !== null || isClosed(packet));
    drawEnvelope(packet, () => [
      logo(),
      h("span", "envelope-text", h("b", { dir: "auto" }, packet.greeting), h("span", {}, statusOf(packet))),
      h(
        "span",
        "envelope-foot",
        h("span", {}, kindOf(packet)),
        h("span", {}, text.remaining(packet.remainingCount, packet.count)),
      ),
    ]);
    drawActivity(packet, () => activityOf(packet));
  }
  return { element, draw };
}
