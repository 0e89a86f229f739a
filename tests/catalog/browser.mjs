// Drives the catalog in a real browser: browser.mjs SCENARIO URL [TOKEN]

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const [scenario, url, token] = process.argv.slice(2);
const folders = process.env.PATH.split(delimiter);
const executablePath = ["chromium", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
const page = await browser.newPage();
page.setDefaultTimeout(90_000);

const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()));

const names = () => page.locator(".card h2").evaluateAll((headings) => headings.map((heading) => heading.firstChild.textContent));
const shows = (text) => page.getByText(text).first().waitFor();
const press = (name) => page.getByRole("button", { name, exact: true }).click();

async function open(name) {
  await page.goto(`${url}#/${name}`);
  await page.getByRole("heading", { level: 1, name }).waitFor();
}

const scenarios = {
  async site() {
    await page.getByRole("searchbox").fill("大写");
    assert.deepEqual(await names(), ["rmb_uppercase"]);
    await page.getByRole("searchbox").fill("");
    await press("finance");
    assert.deepEqual(await names(), ["iban_check", "rmb_uppercase"]);

    await open("greet");
    await shows("<script>window.ran = 1</script>");
    assert.equal(await page.locator("main :is(script, img, a[href^=javascript])").count(), 0);
    assert.equal(await page.evaluate("window.ran"), undefined);
    assert.match(await page.locator(".history > li").first().innerText(), /^2\.0\.0\s+breaking/);

    await page.setViewportSize({ width: 360, height: 740 });
    await open("csv_summary");
    await shows("columns[].mean");
    await shows("skills/csv_summary@1/execute");
    await press("TypeScript");
    await shows("csvSummary(");
    assert.equal(await page.getByText("Try it").count(), 0);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
  },

  async large() {
    await shows("10,000 skills");
    assert.equal((await names()).length, 60);
    await press("Show more");
    assert.equal((await names()).length, 120);
    await page.getByRole("searchbox").fill("skill-9999");
    assert.deepEqual(await names(), ["skill-9999"]);
  },

  async router() {
    await page.getByLabel("key").fill("wrong");
    await press("Sign in");
    await shows("unknown or revoked");
    await page.getByLabel("key").fill(token);
    await press("Sign in");
    await shows("color_contrast");

    await open("color_contrast");
    await page.getByLabel("foreground").fill("#000000");
    await press("Run");
    await shows("validation_error");
    await page.getByLabel("background").fill("#ffffff");
    await press("Run");
    await shows('"ratio": 21');

    await open("greet");
    await page.getByLabel("name").fill("you");
    await press("Run");
    await press("Confirm this call");
    await shows("hello you");
  },
};

try {
  await page.goto(url);
  await scenarios[scenario]();
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
