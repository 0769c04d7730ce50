/** @import { Packet, ViewedPacket } from "../../../demo.js" */
/** @import { Verdict } from "../fairness.js" */
import { grabPacket } from "../api.js";
import { coalesce } from "../async.js";
import { fill, h, redrawOnChange } from "../dom.js";
import { checkFairness } from "../fairness.js";
import { describeError, text } from "../i18n.js";
import { formatCount } from "../locales/number.js";
import { formatAmount } from "../money.js";
import { rush } from "../rush.js";
import { ShareList } from "../share-list.js";
import { onChange, state } from "../store.js";
import { fairnessView } from "./fairness.js";
import { field, form, problemLine, refuse } from "./form.js";
import { coverAmount, coverTitle, stat } from "./parts.js";
import { nameOf } from "./people.js";
import { histogramView, winnersView } from "./shares.js";

/**
 * One packet, live: its cover, progress, shares and fairness.
 * @param {string} id
 * @param {AbortSignal} signal Aborted when the view is replaced.
 */
export function packetView(id, signal) {
  const list = new ShareList(id);
  /** @type {Verdict | undefined} */
  let verdict;
  let loadedVersion = -1;
  const element = h("article", "packet");
  /** @param {Partial<HTMLElement>} properties */
  const section = (properties) => redrawOnChange(element.appendChild(h("section", properties)));
  const drawCover = section({ className: "cover", ariaLive: "polite" });
  const drawProgress = section({ className: "progress" });
  const drawRush = section({ className: "stats" });
  const drawHistogram = section({});
  const drawFairness = section({});
  const drawWinners = section({ className: "winners" });
  const problem = element.appendChild(problemLine());

  const loadShares = coalesce(
    async () => {
      // Read first: the records that follow are then at least as new as the packet.
      const packet = state.packets.get(id);
      if (!packet || signal.aborted || packet.version === loadedVersion) return;
      await list.catchUp();
      verdict = await checkFairness(packet, list.shares);
      loadedVersion = packet.version;
      fill(problem);
      draw();
    },
    (error) => fill(problem, describeError(error)),
  );

  function draw() {
    const packet = state.packets.get(id);
    if (!packet) return;
    const { shares } = list;
    const hadFocus = element.contains(document.activeElement);
    drawCover([packet.myRecord, packet.myStatus], () => cover(packet));
    drawProgress(packet.version, () => progress(packet));
    drawRush(rush, () => (rush.packetId === id ? rushStats() : []));
    drawHistogram(shares.length, () => histogramView(packet, shares));
    drawFairness(verdict, () => fairnessView(packet, verdict));
    drawWinners([shares.length, packet.bestLuck, loadedVersion < 0], () =>
      loadedVersion < 0 ? [] : winnersView(packet, shares),
    );
    if (hadFocus && !element.contains(document.activeElement)) element.parentElement?.focus();
    if (packet.version !== loadedVersion) loadShares();
  }

  onChange(draw, signal);
  draw();
  return element;
}

/** @param {ViewedPacket} packet */
function cover(packet) {
  return [
    coverTitle(packet.senderId, text.packetFrom(nameOf(packet.senderId))),
    h("p", { className: "greeting", dir: "auto" }, packet.greeting),
    outcome(packet),
  ];
}

/** @param {ViewedPacket} packet */
function outcome(packet) {
  if (packet.myRecord) return coverAmount(packet.myRecord.amount, text.inYourWallet);
  return packet.myStatus ? h("p", "missed", text.statuses[packet.myStatus]) : grabForm(packet);
}

/** @param {Packet} packet */
function grabForm(packet) {
  const passphrase = h("input", { required: true, autocomplete: "off" });
  const grab = async () => {
    const result = await grabPacket(packet.id, packet.needsPassphrase ? passphrase.value : undefined);
    if (result.grabPacket.status === "WRONG_PASSPHRASE") refuse(passphrase, text.statuses.WRONG_PASSPHRASE);
  };
  return form(grab, packet.needsPassphrase && field(text.passphrase, passphrase), h("button", "coin", text.open));
}

/** @param {Packet} packet */
function progress(packet) {
  return [
    h("b", {}, text.remaining(packet.remainingCount, packet.count)),
    h("span", {}, text.grabbedOf(formatAmount(packet.grabbedAmount), formatAmount(packet.totalAmount))),
    h("progress", { max: packet.count, value: packet.count - packet.remainingCount, ariaLabel: text.progress }),
    packet.refundedAmount > 0 && h("span", {}, text.refunded(formatAmount(packet.refundedAmount))),
  ];
}

function rushStats() {
  const perSecond = rush.answered && Math.round((rush.answered * 1000) / rush.elapsedMs);
  return [
    stat(formatCount(rush.won), text.rushWon),
    stat(formatCount(rush.answered - rush.won), text.rushLate),
    stat(formatCount(perSecond), text.rushRate),
  ];
}
