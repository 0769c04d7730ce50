/** @import { TestContext } from "node:test" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { openProfile } from "./support/browser.js";
import { asService, fixture, httpUrl, sendPacket, socketUrl } from "./support/fixture.js";

/**
 * Says which transports work from a page on the origin.
 * @param {TestContext} t
 * @param {string} origin
 */
async function tryTransports(t, origin) {
  const page = await (await openProfile(t)).newPage();
  await page.goto(origin);
  const subscription = `subscription { packetUpdated(id: "${await sendPacket()}") { state } }`;
  return page.evaluate(
    async (given) => {
      /**
       * @param {string} query
       * @param {string} accept
       * @param {string} expected
       */
      async function post(query, accept, expected) {
        const headers = { ...given.asService, "Content-Type": "application/json", Accept: accept };
        const response = await fetch(given.httpUrl, { method: "POST", headers, body: JSON.stringify({ query }) }).catch(
          () => null,
        );
        let received = "";
        for await (const chunk of response?.body?.pipeThrough(new TextDecoderStream()) ?? []) {
          received += chunk;
          if (received.includes(expected)) return true;
        }
        return false;
      }
      const socket = new WebSocket(given.socketUrl, "graphql-transport-ws");
      return {
        webSocket: await new Promise((resolve) => {
          socket.onopen = () => socket.send(JSON.stringify({ type: "connection_init", payload: given.asService }));
          socket.onmessage = ({ data }) => resolve(JSON.parse(data).type === "connection_ack");
          socket.onclose = () => resolve(false);
        }),
        post: await post("{ now }", "application/json", '"now":'),
        sse: await post(given.subscription, "text/event-stream", '"state":"OPEN"'),
      };
    },
    { httpUrl, socketUrl, asService, subscription },
  );
}

test("a page on an allowed origin can use every transport", async (t) => {
  assert.deepEqual(await tryTransports(t, fixture.allowedOrigin), { post: true, sse: true, webSocket: true });
});

test("a page on any other origin can use none", async (t) => {
  assert.deepEqual(await tryTransports(t, fixture.otherOrigin), { post: false, sse: false, webSocket: false });
});
