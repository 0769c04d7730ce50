import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { gql } from "@apollo/client";
import { createHongbaoClient } from "../../examples/apollo/client.js";
import { fixture, httpUrl } from "./support/fixture.js";

for (const flags of [[], ["--persisted-queries"]]) {
  test(`the example sends, subscribes, grabs and pages ${flags}`, async () => {
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      ["../../examples/apollo/main.js", ...flags],
      {
        env: { ...process.env, HONGBAO_URL: httpUrl, HONGBAO_TOKEN: fixture.serviceToken },
        timeout: 60_000,
      },
    );
    assert.equal(stderr, "");
    assert.match(stdout, /^live: SOLD_OUT, 0 left$/m);
    assert.equal(stdout.match(/: GRABBED$/gm)?.length, 3);
    assert.match(stdout, /^sample-erin: SOLD_OUT$/m);
    const amounts = Array.from(stdout.matchAll(/ got (\d+)$/gm), ([, amount]) => Number(amount));
    assert.equal(amounts.length, 3);
    assert.equal(
      amounts.reduce((sum, amount) => sum + amount),
      8888,
    );
  });
}

// Apollo falls back to whole queries in silence, so the example's output cannot show this.
test("a persisted query is sent whole once, and then by its hash alone", async (t) => {
  const fetchSpy = t.mock.method(globalThis, "fetch");
  const client = createHongbaoClient({ url: httpUrl, token: fixture.serviceToken, persistedQueries: true });
  const ask = () =>
    client.query({
      query: gql`
        query Clock {
          now
        }
      `,
      fetchPolicy: "no-cache",
    });
  await ask();
  await ask();
  const sentWhole = fetchSpy.mock.calls.map(({ arguments: [url, init] }) =>
    decodeURIComponent(`${url}${init?.body}`).includes("query Clock"),
  );
  assert.deepEqual(sentWhole, [false, true, false]);
});
