/** @import { Packet } from "../../../demo.js" */
/** @import { Verdict } from "../fairness.js" */
import { h } from "../dom.js";
import { text } from "../i18n.js";

const words = text.fairness;

/**
 * @param {Packet} packet
 * @param {Verdict | undefined} verdict Undefined until the seed is revealed.
 */
export function fairnessView({ fairness }, verdict) {
  let explanation = words.pending;
  if (verdict)
    explanation = verdict.outcome === "verified" ? words.matches(verdict.checkedCount) : words[verdict.reason];
  return [
    h(
      "details",
      `fairness ${verdict?.outcome ?? ""}`,
      h("summary", {}, h("b", {}, words[verdict?.outcome ?? "title"]), h("small", {}, explanation)),
      h("p", {}, words.commitment, h("code", {}, fairness.commitment)),
      fairness.seed && h("p", {}, words.seed, h("code", {}, fairness.seed)),
    ),
  ];
}
