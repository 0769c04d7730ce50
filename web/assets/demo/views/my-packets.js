/** @import { Summary } from "../../../demo.js" */
import { loadMyPackets } from "../api.js";
import { coalesce } from "../async.js";
import { fill, h, redrawOnChange } from "../dom.js";
import { describeError, formatTime, text } from "../i18n.js";
import { formatAmount } from "../money.js";
import { currentUser } from "../session.js";
import { onChange, showPanel } from "../store.js";
import { problemLine } from "./form.js";
import { coverAmount, coverTitle, rowCells, stat } from "./parts.js";
import { nameOf } from "./people.js";

/** @param {AbortSignal} signal Aborted when the view is replaced. */
export function myPacketsView(signal) {
  const year = new Date().getFullYear();
  const userId = currentUser();
  const element = h("article", "my-packets");
  const problem = problemLine();
  const draw = redrawOnChange(element);

  const load = coalesce(
    async () => {
      const data = await loadMyPackets(year);
      const { summary, records, packets } = data;
      fill(problem);
      draw(data, () => [
        h(
          "section",
          "cover",
          coverTitle(userId, text.yearTotals(nameOf(userId), year)),
          coverAmount(summary.grabbedAmount, `${text.received} · ${text.packetCount(summary.grabbedCount)}`),
        ),
        totals(summary),
        packetList(
          text.latestReceived,
          records.nodes.map(({ packet, amount, grabbedAt }) => packetRow(packet, formatTime(grabbedAt), amount)),
        ),
        packetList(
          text.latestSent,
          packets.nodes.map((packet) =>
            packetRow(packet, text.remaining(packet.remainingCount, packet.count), packet.totalAmount),
          ),
        ),
      ]);
    },
    (error) => fill(problem, describeError(error)),
  );
  onChange(load, signal);
  load();
  return h("div", {}, element, problem);
}

/** @param {Summary} summary */
function totals(summary) {
  return h(
    "section",
    "stats",
    stat(formatAmount(summary.sentAmount), `${text.sent} · ${text.packetCount(summary.sentCount)}`),
    stat(formatAmount(summary.refundedAmount), text.returned),
    stat(String(summary.bestLuckCount), text.bestLuck),
  );
}

/**
 * @param {string} title
 * @param {HTMLElement[]} rows
 */
function packetList(title, rows) {
  return h("section", {}, h("h3", {}, title), rows.length > 0 ? h("ol", {}, ...rows) : h("p", "hint", text.nothingYet));
}

/**
 * @param {{ id: string, senderId: string, greeting: string }} packet
 * @param {string} remark
 * @param {number} amount
 */
function packetRow({ id, senderId, greeting }, remark, amount) {
  const onclick = () => showPanel({ screen: "packet", id });
  return h("li", {}, h("button", { className: "row", onclick }, ...rowCells(senderId, greeting, remark, amount)));
}
