// The part of graphql-transport-ws that the app needs, since it loads no library. An app with a
// build step should use the graphql-ws package instead.
import { authorization, socketUrl } from "../connection.js";

const maxReconnects = 30;
const firstDelayMs = 250;
const maxDelayMs = 5000;

/** @typedef {"connecting" | "live" | "offline"} SocketStatus */
/** @typedef {{ query: string, variables: Record<string, unknown> }} Operation */

/** @type {Map<string, { payload: Operation, onData: (data: never) => void }>} */
const subscriptions = new Map();
/** Set while the server has acknowledged the connection. @type {WebSocket | undefined} */
let liveSocket;
let lastId = 0;

/**
 * Subscribes now or once connected, and again after each reconnect.
 * @template Data
 * @param {Operation} payload
 * @param {(data: Data) => void} onData
 * @returns {() => void} Ends the subscription.
 */
export function subscribe(payload, onData) {
  const id = String(++lastId);
  subscriptions.set(id, { payload, onData });
  send({ type: "subscribe", id, payload });
  return () => {
    if (subscriptions.delete(id)) send({ type: "complete", id });
  };
}

/**
 * @param {(status: SocketStatus) => void} onStatus
 * @param {number} failures Connections lost since the last good one.
 */
export function connect(onStatus, failures = 0) {
  const socket = new WebSocket(socketUrl, "graphql-transport-ws");
  socket.onopen = () => socket.send(JSON.stringify({ type: "connection_init", payload: authorization }));
  socket.onmessage = (event) => {
    /** @type {{ type: string, id: string, payload?: { data?: unknown } }} */
    const message = JSON.parse(event.data);
    switch (message.type) {
      case "connection_ack":
        failures = 0;
        liveSocket = socket;
        for (const [id, { payload }] of subscriptions) send({ type: "subscribe", id, payload });
        onStatus("live");
        break;
      case "ping":
        send({ type: "pong" });
        break;
      case "next":
        if (message.payload?.data) subscriptions.get(message.id)?.onData(/** @type {never} */ (message.payload.data));
        break;
      // A stream that the server ends stays listed, and is asked for again on the next connection.
    }
  };
  socket.onclose = () => {
    liveSocket = undefined;
    if (failures === maxReconnects) return onStatus("offline");
    onStatus("connecting");
    setTimeout(connect, Math.min(firstDelayMs * 2 ** failures, maxDelayMs), onStatus, failures + 1);
  };
}

/** @param {{ type: string, id?: string, payload?: Operation }} message */
function send(message) {
  liveSocket?.send(JSON.stringify(message));
}
