/** @import { Share } from "../../demo.js" */
import { loadShares } from "./api.js";

/** The most shares that the app loads for one packet, and so the most that it sends. */
export const maxSharesShown = 10_000;

/** A packet's records in the order grabbed. They never change, so only new ones are fetched. */
export class ShareList {
  /** @type {Share[]} */
  shares = [];
  /** @type {string | null} */
  #cursor = null;
  #packetId;

  /** @param {string} packetId */
  constructor(packetId) {
    this.#packetId = packetId;
  }

  async catchUp() {
    while (this.shares.length < maxSharesShown) {
      const { nodes, pageInfo } = (await loadShares(this.#packetId, this.#cursor)).packet.records;
      this.shares.push(...nodes);
      this.#cursor = pageInfo.endCursor ?? this.#cursor;
      if (!pageInfo.hasNextPage) return;
    }
  }
}
