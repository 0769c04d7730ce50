/** @import { ExecutionResult } from "graphql" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as sse from "graphql-sse";
import * as ws from "graphql-ws";
import WebSocket from "ws";
import { asService, grab, httpUrl, restartServer, sendPacket, socketUrl } from "./support/fixture.js";

const query = "subscription($id: ID!) { packetUpdated(id: $id) { remainingCount } }";
const retryAttempts = 300;
const pause = () => sleep(100);

/** @type {Record<string, () => ws.Client | sse.Client>} */
const clients = {
  "graphql-ws": () =>
    ws.createClient({
      url: socketUrl,
      connectionParams: asService,
      webSocketImpl: WebSocket,
      retryAttempts,
      retryWait: pause,
      // By default it gives up on a refused connection, which is what a restarting server offers.
      shouldRetry: () => true,
    }),
  "graphql-sse": () => sse.createClient({ url: httpUrl, headers: asService, retryAttempts, retry: pause }),
};

/**
 * Reads past the states that a reconnect repeats.
 * @param {AsyncIterator<{ data?: ExecutionResult["data"], errors?: unknown }>} updates
 * @param {number} remainingCount
 */
async function assertReaches(updates, remainingCount) {
  const maxRepeats = 3;
  const expected = { data: { packetUpdated: { remainingCount } } };
  const repeated = { data: { packetUpdated: { remainingCount: remainingCount + 1 } } };
  let { value } = await updates.next();
  for (let repeats = 0; repeats < maxRepeats && isDeepStrictEqual(value, repeated); repeats++) {
    ({ value } = await updates.next());
  }
  assert.deepEqual(value, expected);
}

for (const [name, createClient] of Object.entries(clients)) {
  for (const signal of /** @type {const} */ (["SIGTERM", "SIGKILL"])) {
    test(`${name} follows a packet to its end, across a restart by ${signal}`, { timeout: 60_000 }, async (t) => {
      const client = createClient();
      t.after(() => client.dispose());
      const id = await sendPacket();
      const updates = client.iterate({ query, variables: { id } });
      await assertReaches(updates, 2);
      await grab(id, "sample-bob");
      await assertReaches(updates, 1);

      await restartServer(signal);

      await grab(id, "sample-carol");
      await assertReaches(updates, 0);
      assert.equal((await updates.next()).done, true);
    });
  }
}
