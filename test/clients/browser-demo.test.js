/** @import { BrowserContext, Locator, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertShows, openProfile } from "./support/browser.js";
import { fixture, request, restartServer, sendPacket } from "./support/fixture.js";

const demoUrl = `${fixture.baseUrl}/demo`;
const inChat = { groupId: "demo-chat", currency: "DEMO" };

/**
 * @param {BrowserContext} profile
 * @param {string} [user] The name of the sample user to act as.
 */
async function openTab(profile, user, token = fixture.serviceToken) {
  const page = await profile.newPage();
  await page.goto(`${demoUrl}#token=${token}`);
  await page.locator("[data-status=live]").waitFor();
  if (user) await page.getByRole("radio", { name: user }).check();
  await assertShows(page.locator(".balance"), "¥");
  return page;
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function press(page, name) {
  await click(page.getByRole("button", { name, exact: true }).last());
}

/**
 * A tab at the back draws one frame a second, and a click waits for two.
 * @param {Locator} element
 */
async function click(element) {
  await element.page().bringToFront();
  await element.click();
}

/** @type {(page: Page, greeting: string) => Locator} */
const envelope = (page, greeting) => page.locator(".envelope", { hasText: greeting });

/**
 * @param {Page} page
 * @param {string} amount
 */
async function topUp(page, amount) {
  await press(page, "Top up");
  await page.getByRole("textbox", { name: "Amount" }).fill(amount);
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/**
 * @param {Page} page
 * @param {string} kind
 * @param {Record<string, string>} fields By label.
 */
async function send(page, kind, fields) {
  await press(page, "Send a packet");
  await page.getByRole("radio", { name: kind }).check();
  for (const [name, value] of Object.entries(fields)) {
    await page.getByRole("dialog").getByRole("textbox", { name, exact: true }).fill(value);
  }
  await press(page, "Send");
}

/**
 * @param {Page} page
 * @param {string} greeting
 */
async function openEnvelope(page, greeting) {
  await click(envelope(page, greeting));
  await press(page, "Open");
  await assertShows(page.locator(".share"), "Added to your wallet");
}

test("two tabs send, grab and watch a packet, and its fairness is verified", async (t) => {
  const profile = await openProfile(t);
  /** @type {Set<string>} */
  const origins = new Set();
  profile.on("request", (made) => origins.add(new URL(made.url()).origin));
  const panda = await openTab(profile, "Panda");
  const tiger = await openTab(profile, "Tiger");
  const greeting = '<img src=x onerror="alert(1)"> 🧧';

  await topUp(panda, "１００");
  await send(panda, "Lucky", { Total: "19.90", Shares: "2", Greeting: greeting });
  await assertShows(panda.locator(".balance"), "¥80.10");
  assert.equal(await envelope(tiger, greeting).locator("b").textContent(), greeting);

  await openEnvelope(tiger, greeting);
  await assertShows(envelope(panda, greeting), "1 of 2 left");
  await assertShows(tiger.locator(".balance"), await tiger.locator(".share b").innerText());
  await openEnvelope(panda, greeting);
  await assertShows(tiger.locator(".progress"), "¥19.90 of ¥19.90");
  await assertShows(tiger.locator(".winners"), "Best luck");
  await assertShows(tiger.locator(".fairness.verified"), "2 of 2 shares match");

  await press(panda, "My packets");
  await assertShows(panda.locator(".my-packets .stats"), /¥19\.90Sent · 1 packet/);
  assert.deepEqual([...origins], [fixture.baseUrl]);
  assert.deepEqual(await request('{ wallet(userId: "demo-panda") { balance } }'), { wallet: { balance: 0 } });
});

test("equal, exclusive and passphrase packets", async (t) => {
  const profile = await openProfile(t);
  const dragon = await openTab(profile, "Dragon");
  const panda = await openTab(profile, "Panda");
  await topUp(dragon, "50");

  await send(dragon, "Equal", { "Amount each": "1.10", Shares: "3", Greeting: "Same for all" });
  await openEnvelope(panda, "Same for all");
  await assertShows(panda.locator(".progress"), "¥1.10 of ¥3.30");

  await send(dragon, "Exclusive", { Amount: "5.20", Greeting: "Only for Panda" });
  await assertShows(envelope(dragon, "Only for Panda"), "For someone else");
  await openEnvelope(panda, "Only for Panda");
  await assertShows(panda.locator(".share"), "¥5.20");

  await send(dragon, "Passphrase", { Total: "8.88", Passphrase: "open sesame", Greeting: "Say the words" });
  await click(envelope(panda, "Say the words"));
  await panda.getByLabel("Passphrase").fill("open barley");
  await press(panda, "Open");
  await assertShows(panda.getByRole("alert"), "not the passphrase");
  await panda.getByLabel("Passphrase").fill("Open Sesame");
  await press(panda, "Open");
  await assertShows(envelope(panda, "Say the words"), "You got");
});

test("a mistake in the form is explained", async (t) => {
  const page = await openTab(await openProfile(t), "Rabbit");
  for (const [total, explanation] of Object.entries({
    1.999: "such as 19.90",
    0.02: "at least ¥0.03",
    9999: "Top up first",
  })) {
    await send(page, "Lucky", { Total: total });
    await assertShows(page.getByRole("alert"), explanation);
    await page.keyboard.press("Escape");
  }
});

test("a rush sells out 2,000 shares to 3,000 users", async (t) => {
  const page = await openTab(await openProfile(t), "Rabbit");
  await press(page, "Start a rush");
  await assertShows(page.locator(".stats"), "2,000won1,000too late");
  await assertShows(page.locator(".fairness.verified"), "2,000 of 2,000 shares match");
  assert.equal(await page.getByRole("progressbar").getAttribute("value"), "2000");
  const bars = await page
    .locator(".histogram span")
    .evaluateAll((spans) => spans.map((span) => span.getAttribute("title") ?? ""));
  assert.equal(
    bars.reduce((sum, title) => sum + Number.parseInt(title), 0),
    2000,
  );
});

test("on a phone, in Chinese, by keyboard", async (t) => {
  const page = await openTab(await openProfile(t, { locale: "zh-CN", viewport: { width: 360, height: 740 } }));
  await sendPacket({ ...inChat, greeting: "新年快乐" });
  await envelope(page, "新年快乐").press("Enter");
  await assertShows(page.locator(":focus"), "開");
  await page.keyboard.press("Enter");
  await assertShows(page.locator(".share"), "已存入钱包");
  await page.keyboard.press("Escape");
  await assertShows(page.locator(".envelope:focus"), "已领取");
  assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth), 360);
  await press(page, "English");
  await assertShows(envelope(page, "新年快乐"), "You got");
});

test("a user token acts as that user alone", async (t) => {
  const page = await openTab(await openProfile(t), undefined, fixture.memberToken);
  assert.equal(await page.getByRole("radio").count(), 1);
  assert(await page.getByRole("button", { name: "Top up" }).isDisabled());
  assert(await page.getByRole("button", { name: "Start a rush" }).isDisabled());
  await assertShows(page.locator(".rights"), "need a service token");
  await sendPacket({ ...inChat, greeting: "For members" });
  await openEnvelope(page, "For members");
  await assertShows(page.locator(".winners"), "sample-member");
  await press(page, "My packets");
  await assertShows(page.locator(".my-packets .cover"), "Received · 1 packet");
});

test("a link without a usable token says how to get one", async (t) => {
  const page = await (await openProfile(t)).newPage();
  await page.goto(demoUrl);
  await assertShows(page.getByRole("main"), /needs a token.*hongbao token --service/);
  for (const [token, heading] of Object.entries({
    [fixture.forgedToken]: "invalid or has expired",
    [fixture.outsiderToken]: "not in the sample chat",
    [fixture.serviceToken]: "New Year's Eve",
  })) {
    await page.getByLabel("Paste the token").fill(token);
    await press(page, "Enter the chat");
    await assertShows(page.getByRole("heading", { level: 1 }), heading);
  }
});

test("the chat is live again after a server restart", async (t) => {
  const page = await openTab(await openProfile(t));
  await restartServer("SIGTERM");
  await sendPacket({ ...inChat, greeting: "Sent at the restart" });
  await assertShows(envelope(page, "Sent at the restart"), "Open it");
  await page.locator("[data-status=live]").waitFor();
  await sendPacket({ ...inChat, greeting: "Sent after it" });
  await assertShows(envelope(page, "Sent after it"), "Open it");
});
