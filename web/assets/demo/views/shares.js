/** @import { Packet, Share, ViewedPacket } from "../../../demo.js" */
import { h } from "../dom.js";
import { text } from "../i18n.js";
import { formatAmount } from "../money.js";
import { state } from "../store.js";
import { rowCells } from "./parts.js";
import { nameOf } from "./people.js";

const winnersListed = 20;
const maxBars = 24;

/**
 * Drawn only where the shares differ and are too many to list.
 * @param {Packet} packet
 * @param {Share[]} shares
 */
export function histogramView(packet, shares) {
  if (packet.kind !== "LUCKY" || shares.length <= winnersListed) return [];
  const amounts = shares.map(({ amount }) => amount);
  const least = Math.min(...amounts);
  const most = Math.max(...amounts);
  const barWidth = Math.ceil((most - least + 1) / maxBars);
  /** @param {number} amount */
  const barOf = (amount) => Math.floor((amount - least) / barWidth);
  const counts = Array.from(
    { length: barOf(most) + 1 },
    (_, bar) => amounts.filter((amount) => barOf(amount) === bar).length,
  );
  const tallest = Math.max(...counts);

  const bars = counts.map((count, index) => {
    const bar = h("span", { title: text.histogramBar(count, formatAmount(least + index * barWidth)) });
    bar.style.height = `${(100 * count) / tallest}%`;
    return bar;
  });
  return [
    h("h3", {}, text.histogram),
    h("div", { className: "histogram", role: "img", ariaLabel: text.histogram }, ...bars),
    h("p", "axis", h("span", {}, formatAmount(least)), h("span", {}, formatAmount(most))),
  ];
}

/**
 * @param {ViewedPacket} packet
 * @param {Share[]} shares
 */
export function winnersView(packet, shares) {
  const { bestLuck } = packet;
  const listed = shares.slice(0, winnersListed);
  if (bestLuck && !listed.some(({ seat }) => seat === bestLuck.seat)) listed.unshift(bestLuck);
  const unlisted = packet.count - packet.remainingCount - listed.length;

  const rows = listed.map(({ userId, seat, amount }) => {
    const name = userId === state.viewer ? `${nameOf(userId)} · ${text.you}` : nameOf(userId);
    const remark = seat === bestLuck?.seat && h("span", "luck", text.bestLuck);
    return h("li", "row", ...rowCells(userId, name, remark, amount));
  });
  return [
    h("h3", {}, text.winners),
    h("ol", {}, ...rows),
    unlisted > 0 ? h("p", "hint", text.moreWinners(unlisted)) : rows.length === 0 && h("p", "hint", text.noWinners),
  ];
}
