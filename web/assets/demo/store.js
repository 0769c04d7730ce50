// The state behind the screen. Views call `onChange` and redraw from `state`.
/** @import { Packet, ViewedPacket } from "../../demo.js" */
/** @import { SocketStatus } from "./socket.js" */
import { loadChat, watchChat, watchPacket } from "./api.js";
import { coalesce } from "./async.js";
import { currentUser, setCurrentUser } from "./session.js";
import { connect } from "./socket.js";

/** @typedef {{ screen: "packet", id: string } | { screen: "mine" } | { screen: "none" }} Panel */

export const state = {
  connection: /** @type {SocketStatus} */ ("connecting"),
  /** Whom `balance` and `packets` were loaded for. It lags behind a switch of user. */
  viewer: "",
  balance: 0,
  /** Oldest first. @type {string[]} */
  chatIds: [],
  /** @type {Map<string, ViewedPacket>} */
  packets: new Map(),
  panel: /** @type {Panel} */ ({ screen: "none" }),
  /** Why the last refresh failed, if it did. @type {unknown} */
  error: undefined,
};

const changes = new EventTarget();
/** @type {Map<string, () => void>} */
const stopWatching = new Map();

/**
 * @param {() => void} listener
 * @param {AbortSignal} [signal] Removes the listener.
 */
export function onChange(listener, signal) {
  changes.addEventListener("change", listener, { signal });
}

/** @param {Partial<typeof state>} patch */
export function update(patch) {
  Object.assign(state, patch);
  changes.dispatchEvent(new Event("change"));
}

/** Reloads what subscriptions do not carry: new packets, the balance and the user's own shares. */
export const refresh = coalesce(
  async () => {
    const viewer = currentUser();
    const { wallet, packets, extra } = await loadChat(state.panel.screen === "packet" ? [state.panel.id] : []);
    if (viewer !== currentUser()) return;
    const loaded = [...packets.nodes, ...extra].filter((packet) => packet !== null);
    update({
      viewer,
      balance: wallet.balance,
      chatIds: packets.nodes.map(({ id }) => id).reverse(),
      packets: new Map(loaded.map((packet) => [packet.id, keepHigherVersion(packet)])),
      error: undefined,
    });
    watchOpenPackets();
  },
  (error) => update({ error }),
);

/**
 * A subscription can overtake a query. The update that did so has asked for another refresh.
 * @param {ViewedPacket} loaded
 */
function keepHigherVersion(loaded) {
  const known = state.packets.get(loaded.id);
  if (!known || known.version <= loaded.version) return loaded;
  return { ...known, myRecord: loaded.myRecord, myStatus: loaded.myStatus };
}

/** @param {Packet} packet */
export function isClosed(packet) {
  return packet.state !== "OPEN" && packet.state !== "SCHEDULED";
}

function watchOpenPackets() {
  for (const [id, stop] of stopWatching) {
    const packet = state.packets.get(id);
    if (packet && !isClosed(packet)) continue;
    stop();
    stopWatching.delete(id);
  }
  for (const packet of state.packets.values()) {
    if (!isClosed(packet) && !stopWatching.has(packet.id))
      stopWatching.set(packet.id, watchPacket(packet.id, applyUpdate));
  }
}

/** @param {{ packetUpdated: Packet }} data */
function applyUpdate({ packetUpdated: packet }) {
  const known = state.packets.get(packet.id);
  // A scheduled packet opens by the clock, which need not raise its version.
  if (!known || packet.version < known.version || (packet.version === known.version && packet.state === known.state))
    return;
  update({ packets: state.packets.set(packet.id, { ...known, ...packet }) });
  refresh();
}

/** @param {string} userId */
export function switchUser(userId) {
  setCurrentUser(userId);
  update({});
  refresh();
}

/** @param {Panel} panel */
export function showPanel(panel) {
  update({ panel });
  refresh();
}

export function start() {
  watchChat(refresh);
  // `packetSent` is best effort, so each connection starts by catching up.
  connect((connection) => {
    update({ connection });
    refresh();
  });
  // A top-up in another tab is announced by no subscription.
  addEventListener("focus", refresh);
  refresh();
}
