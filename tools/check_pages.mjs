// Opens each HTML report in headless Chromium: light and dark, on a desktop and on a phone.
// usage: check_pages.mjs NODE_MODULES FOLDER. Screenshots are left beside the pages.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [modules, folder] = process.argv.slice(2);
const { chromium } = createRequire(resolve(modules, "x"))("playwright-core");
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"],
});
const pages = readdirSync(folder).filter((name) => name.endsWith(".html"));
assert.ok(pages.length > 0, `no pages in ${folder}`);

for (const name of pages) {
  const backgrounds = new Set();
  for (const [colorScheme, width] of [["light", 1200], ["dark", 375]]) {
    const page = await browser.newPage({ colorScheme, viewport: { width, height: 800 } });
    const url = pathToFileURL(resolve(folder, name)).href;
    const troubles = [];
    page.on("request", (request) => request.url() === url || troubles.push(`requested ${request.url()}`));
    page.on("console", (message) => troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error.stack));
    await page.goto(url);
    const seen = await page.evaluate(() => {
      const isColoured = (canvas) => {
        const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
        return pixels.some((red, i) => i % 4 === 0 && pixels[i + 3] > 200 && Math.abs(red - pixels[i + 2]) > 100);
      };
      return {
        charts: document.querySelectorAll(".chart").length,
        drawn: [...document.querySelectorAll(".chart canvas")].filter(isColoured).length,
        overflow: document.documentElement.scrollWidth - innerWidth,
        first: document.querySelector("main section").className,
        injected: document.querySelectorAll("main img, main script").length,
        background: getComputedStyle(document.body).backgroundColor,
      };
    });
    const where = `${name} at ${width}px`;
    assert.deepEqual(troubles, [], where);
    assert.ok(seen.charts > 0, `${where} has no chart`);
    assert.equal(seen.drawn, seen.charts, `${where}: charts with a line in them`);
    assert.ok(seen.overflow <= 0, `${where} scrolls sideways`);
    assert.match(seen.first, /verdict/, where);
    assert.equal(seen.injected, 0, `${where}: a name became markup`);
    backgrounds.add(seen.background);
    await page.screenshot({ path: resolve(folder, `${name}.${colorScheme}.png`), fullPage: true });
    await page.close();
  }
  assert.equal(backgrounds.size, 2, `${name} has no dark look`);
}
await browser.close();
console.log(`Chromium drew ${pages.join(", ")} with no request and no error`);
