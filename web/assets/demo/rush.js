// Sends a crowd of simulated users at one packet.
import { newIdempotencyKey } from "../connection.js";
import { deposit, grabAsMany, sendPacket } from "./api.js";
import { text } from "./i18n.js";
import { guestPrefix } from "./session.js";
import { showPanel, update } from "./store.js";

export const crowdSize = 3000;
export const shareCount = 2000;
const totalAmount = 888_800;
const grabsPerRequest = 50;
/** Browsers open six connections to a host; the rest are left for drawing the progress. */
const parallelRequests = 3;

/** This tab's latest rush. */
export const rush = { packetId: "", answered: 0, won: 0, elapsedMs: 0 };

export async function startRush() {
  await deposit(totalAmount, newIdempotencyKey());
  const greeting = text.rushGreeting;
  const sent = await sendPacket({ kind: "LUCKY", totalAmount, count: shareCount, greeting }, newIdempotencyKey());
  Object.assign(rush, { packetId: sent.sendPacket.id, answered: 0, won: 0, elapsedMs: 0 });
  showPanel({ screen: "packet", id: rush.packetId });
  await releaseCrowd();
}

async function releaseCrowd() {
  const waiting = Array.from({ length: crowdSize }, (_, index) => `${guestPrefix}${index + 1}`);
  const startedAt = performance.now();
  const grabInTurns = async () => {
    while (waiting.length > 0) {
      const { grabPackets: results } = await grabAsMany(rush.packetId, waiting.splice(0, grabsPerRequest));
      rush.answered += results.length;
      // ALREADY_GRABBED is a win whose first answer was lost.
      rush.won += results.filter(({ status }) => status === "GRABBED" || status === "ALREADY_GRABBED").length;
      rush.elapsedMs = performance.now() - startedAt;
      update({});
    }
  };
  const outcomes = await Promise.allSettled(Array.from({ length: parallelRequests }, grabInTurns));
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}
