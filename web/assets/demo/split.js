// Version 1 of the split, step for step as in internal/packet/split.go, which gives the reasons.
/** @import { Packet } from "../../demo.js" */

export const splitVersion = 1;
const maxBlockShares = 1000n;

/** @type {(a: bigint, b: bigint) => bigint} */
const min = (a, b) => (a < b ? a : b);
/** @type {(a: bigint, b: bigint) => bigint} */
const max = (a, b) => (a > b ? a : b);

/**
 * Returns a function that tells the share of each seat.
 * @param {Uint8Array<ArrayBuffer>} seed
 * @param {Pick<Packet, "totalAmount" | "count" | "minAmount" | "maxAmount">} packet
 */
export async function createDealer(seed, packet) {
  const key = await deriveKey(seed);
  const total = BigInt(packet.totalAmount);
  const count = BigInt(packet.count);
  const blockCount = (count + maxBlockShares - 1n) / maxBlockShares;
  const rotation = (await randomStream(key, 0n, 1n))(count);
  /** @type {Map<bigint, bigint[]>} */
  const dealtBlocks = new Map();

  return async (/** @type {number} */ seat) => {
    const index = (BigInt(seat) + rotation) % count;
    const block = ((index + 1n) * blockCount - 1n) / count;
    const start = (block * count) / blockCount;
    const end = ((block + 1n) * count) / blockCount;
    if (!dealtBlocks.has(block)) {
      const below = await randomStream(key, block + 1n, 3n * (end - start));
      dealtBlocks.set(block, dealBlock(below, (total * end) / count - (total * start) / count, end - start, packet));
    }
    return dealtBlocks.get(block)?.[Number(index - start)];
  };
}

/**
 * @param {(limit: bigint) => bigint} below
 * @param {bigint} total
 * @param {bigint} size
 * @param {Pick<Packet, "minAmount" | "maxAmount">} bounds
 */
function dealBlock(below, total, size, bounds) {
  const minAmount = BigInt(bounds.minAmount);
  const room = BigInt(bounds.maxAmount) - minAmount;
  let spare = total - size * minAmount;
  /** @type {bigint[]} */
  const shares = [];
  for (let left = size; left > 0n; left--) {
    const centre = (spare + below(left)) / left;
    const radius = min(centre - max(0n, spare - room * (left - 1n)), min(room, spare) - centre);
    const extra = centre - radius + below(2n * radius + 1n);
    shares.push(minAmount + extra);
    spare -= extra;
  }
  for (let i = shares.length - 1; i > 0; i--) {
    const j = Number(below(BigInt(i + 1)));
    [shares[i], shares[j]] = /** @type {[bigint, bigint]} */ ([shares[j], shares[i]]);
  }
  return shares;
}

/** @param {Uint8Array<ArrayBuffer>} seed */
async function deriveKey(seed) {
  const macKey = await crypto.subtle.importKey("raw", seed, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const mac = await crypto.subtle.sign("HMAC", macKey, new TextEncoder().encode("hongbao split v1"));
  return crypto.subtle.importKey("raw", mac, "AES-CTR", false, ["encrypt"]);
}

/**
 * Returns a function that scales the stream's next 64-bit word to a number below its argument.
 * @param {CryptoKey} key
 * @param {bigint} streamNumber
 * @param {bigint} wordCount
 */
async function randomStream(key, streamNumber, wordCount) {
  const counter = new DataView(new ArrayBuffer(16));
  counter.setBigUint64(0, streamNumber);
  const zeros = new Uint8Array(8 * Number(wordCount));
  const words = new DataView(await crypto.subtle.encrypt({ name: "AES-CTR", counter, length: 64 }, key, zeros));
  let wordsRead = 0;
  return (/** @type {bigint} */ limit) => (words.getBigUint64(8 * wordsRead++) * limit) >> 64n;
}
