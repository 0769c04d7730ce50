/** @import { Packet, Share } from "../../demo.js" */
import { createDealer, splitVersion } from "./split.js";

/**
 * @typedef {{ outcome: "verified", checkedCount: number }
 *   | { outcome: "failed", reason: "wrongSeed" | "wrongShares" }
 *   | { outcome: "unchecked", reason: "needsHttps" | "unsupported" }} Verdict
 */

/**
 * Checks that the seed is the one committed to, and that it gives these shares.
 * @param {Packet} packet
 * @param {Share[]} shares
 * @returns {Promise<Verdict | undefined>} Undefined while the seed is still secret.
 */
export async function checkFairness(packet, shares) {
  const { version, commitment, seed: seedHex } = packet.fairness;
  if (seedHex === null) return undefined;
  if (version !== splitVersion) return { outcome: "unchecked", reason: "unsupported" };
  if (!crypto.subtle) return { outcome: "unchecked", reason: "needsHttps" };

  const seed = fromHex(seedHex);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", seed));
  if (digest.join() !== fromHex(commitment).join()) return { outcome: "failed", reason: "wrongSeed" };

  const shareOf = await createDealer(seed, packet);
  for (const { seat, amount } of shares) {
    if ((await shareOf(seat)) !== BigInt(amount)) return { outcome: "failed", reason: "wrongShares" };
  }
  return { outcome: "verified", checkedCount: shares.length };
}

/** @param {string} hex */
function fromHex(hex) {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}
