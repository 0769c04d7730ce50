import assert from "node:assert/strict";
import { test } from "node:test";
import { auditServer } from "graphql-http";
import { httpUrl } from "./support/fixture.js";

test("all 61 audits of GraphQL over HTTP pass", async () => {
  const results = await auditServer({ url: httpUrl });
  const failures = results.flatMap((result) =>
    result.status === "ok" ? [] : `${result.id} ${result.name}: ${result.reason}`,
  );
  assert.deepEqual(failures, []);
  assert.equal(results.length, 61);
});
