/** @import { BrowserContext, Page, Route } from "playwright-core" */
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertShows, openProfile } from "./support/browser.js";
import { fixture } from "./support/fixture.js";

const cdn = /^https:/;
const link = `${fixture.baseUrl}/#token=${fixture.serviceToken}`;
const pinnedVersions = new Map(Object.entries(createRequire(import.meta.url)("../../package.json").devDependencies));

/**
 * Answers for the CDN with the same file of the npm package, which checks the page's hashes too.
 * @param {Route} route
 */
function serveFromPackage(route) {
  const [, name = "", version, file] = /\/npm\/([^@]+)@([^/]+)\/(.+)/.exec(route.request().url()) ?? [];
  assert.equal(version, pinnedVersions.get(name), `the page and package.json differ on ${name}`);
  const path = fileURLToPath(new URL(`../../node_modules/${name}/${file}`, import.meta.url));
  return route.fulfill({ path, headers: { "Access-Control-Allow-Origin": "*" } });
}

/** @param {BrowserContext} profile */
async function openPlayground(profile) {
  const page = await profile.newPage();
  await page.route(cdn, serveFromPackage);
  await page.goto(link);
  return page;
}

/** @param {Page} page */
const resultOf = (page) => page.getByRole("region", { name: "Result Window" });

/**
 * @param {Page} page
 * @param {string} tab
 * @param {RegExp} expected
 */
async function runTab(page, tab, expected) {
  await page.locator(".graphiql-tab-button", { hasText: tab }).click();
  await assertShows(page.getByRole("region", { name: "Query Editor" }), `${tab}(`);
  await page.getByRole("button", { name: /^Execute query/ }).click();
  await assertShows(resultOf(page), expected);
  assert.doesNotMatch(await resultOf(page).innerText(), /"errors"/);
}

test("the prepared tabs run in order, twice over", async (t) => {
  const page = await openPlayground(await openProfile(t));
  // The second deposit lands on what the first send left, so neither was taken for a repeat.
  for (const balance of [10_000, 20_000 - 8888]) {
    await runTab(page, "Fund", new RegExp(`"balance": ${balance}`));
    await runTab(page, "Send", /"remainingCount": 3/);
    await runTab(page, "Grab", /"status": "GRABBED"/);
    await runTab(page, "Records", /"userId": "sample-bob"/);
    await runTab(page, "Subscribe", /"remainingCount": 2/);
  }
});

test("a subscription shows a grab made in a second window", async (t) => {
  const profile = await openProfile(t);
  const watcher = await openPlayground(profile);
  await runTab(watcher, "Fund", /"balance"/);
  await runTab(watcher, "Send", /"state": "OPEN"/);
  await runTab(watcher, "Subscribe", /"remainingCount": 3/);
  await runTab(await openPlayground(profile), "Grab", /"status": "GRABBED"/);
  await assertShows(resultOf(watcher), /"remainingCount": 2/);
});

test("a tab runs at once, before GraphiQL has caught up with the change", async (t) => {
  const profile = await openProfile(t);
  await profile.clock.install();
  const page = await openPlayground(profile);
  await runTab(page, "Fund", /"balance"/);
  await profile.clock.pauseAt(Date.now() + 60_000);
  await runTab(page, "Send", /"state": "OPEN"/);
  await runTab(page, "Subscribe", /"remainingCount": 3/);
});

test("without a token or the CDN, the page says what to do", async (t) => {
  const page = await (await openProfile(t)).newPage();
  await page.route(cdn, (route) => route.abort());
  await page.goto(fixture.baseUrl);
  await assertShows(page.locator("#no-token"), "hongbao token --service");
  await assertShows(page.locator("#no-cdn"), "works offline");
});
