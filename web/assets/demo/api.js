// The app's calls to the public API, as the current user, in the demo's group and currency.
/** @import { GrabStatus, Packet, PacketDraft, Page, ReceivedShare, Share, Summary, ViewedPacket } from "../../demo.js" */
import { request } from "./http.js";
import * as operations from "./operations.js";
import { currency, currentUser, groupId, isService } from "./session.js";
import { subscribe } from "./socket.js";

/** Each open packet takes a subscription, and the server allows 100 on a socket. */
const chatLength = 40;

/**
 * @param {string[]} extraIds Packets to load even if they are too old for the chat.
 * @returns {Promise<{ wallet: { balance: number }, packets: { nodes: ViewedPacket[] }, extra: (ViewedPacket | null)[] }>}
 */
export function loadChat(extraIds) {
  return request(operations.chat, { userId: currentUser(), groupId, currency, first: chatLength, extraIds });
}

/**
 * @param {string} id
 * @param {string | null} after
 * @returns {Promise<{ packet: { records: Page<Share> } }>}
 */
export function loadShares(id, after) {
  return request(operations.shares, { id, after });
}

/**
 * @param {number} year In the browser's time zone.
 * @returns {Promise<{ summary: Summary, records: { nodes: ReceivedShare[] }, packets: { nodes: Packet[] } }>}
 */
export function loadMyPackets(year) {
  const period = { since: new Date(year, 0), until: new Date(year + 1, 0) };
  return request(operations.myPackets, { userId: currentUser(), currency, period });
}

/**
 * @param {number} amount
 * @param {string} idempotencyKey
 */
export async function deposit(amount, idempotencyKey) {
  await request(operations.deposit, { input: { userId: currentUser(), amount, currency, idempotencyKey } });
}

/**
 * @param {PacketDraft} draft
 * @param {string} idempotencyKey
 * @returns {Promise<{ sendPacket: { id: string } }>}
 */
export function sendPacket(draft, idempotencyKey) {
  return request(operations.send, { input: { ...draft, senderId: currentUser(), groupId, currency, idempotencyKey } });
}

/**
 * @param {string} packetId
 * @param {string | undefined} passphrase
 * @returns {Promise<{ grabPacket: { status: GrabStatus } }>}
 */
export function grabPacket(packetId, passphrase) {
  // A service vouches for the user's membership; a user's token lists their groups itself.
  const onBehalf = isService ? { userId: currentUser(), groupId } : {};
  return request(operations.grab, { input: { packetId, passphrase, ...onBehalf } });
}

/**
 * @param {string} packetId
 * @param {string[]} userIds
 * @returns {Promise<{ grabPackets: { status: GrabStatus }[] }>}
 */
export function grabAsMany(packetId, userIds) {
  return request(operations.grabMany, { inputs: userIds.map((userId) => ({ packetId, userId, groupId })) });
}

/** @param {() => void} onSent */
export function watchChat(onSent) {
  return subscribe({ query: operations.packetSent, variables: { groupId } }, onSent);
}

/**
 * @param {string} id
 * @param {(data: { packetUpdated: Packet }) => void} onUpdate
 */
export function watchPacket(id, onUpdate) {
  return subscribe({ query: operations.packetUpdated, variables: { id } }, onUpdate);
}
