// A server of the built page, Chromium, and the native command. `scripts/web test` sets the three paths.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { extname, join, normalize } from "node:path";
import { deflateSync } from "node:zlib";

const { CHROMIUM, ROCKFALL, WEB } = process.env;
const require = createRequire(join(WEB, "node_modules"));
const [{ chromium }, { PNG }] = [require("playwright-core"), require("pngjs")];

export const SITE = join(WEB, "site");
const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
  ".jpg": "image/jpeg",
};
// With the last four, a canvas on SwiftShader also reaches the screenshots.
const FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
];
// Milliseconds. It only turns a hang into a failure.
const PATIENCE = 900_000;

export const folder = mkdtempSync(join(tmpdir(), "rockfall-web-"));
mkdirSync(join(WEB, "screenshots"), { recursive: true });

const server = createServer((request, response) => {
  const path = request.url === "/" ? "/index.html" : normalize(request.url);
  try {
    const body = readFileSync(join(SITE, path));
    response.writeHead(200, { "content-type": TYPES[extname(path)] }).end(body);
  } catch {
    response.writeHead(404).end();
  }
}).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `http://localhost:${server.address().port}`;
const browser = await chromium.launch({ executablePath: CHROMIUM, args: [...FLAGS, "--disable-quic"] });

export async function finish() {
  await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
}

// Runs the native command in the test's folder.
export function rockfall(line) {
  return execFileSync(ROCKFALL, line.split(" "), { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

// The rows of a CSV that it has written, by id.
export function states(name) {
  const [header, ...rows] = readFileSync(join(folder, name), "utf8")
    .trim()
    .split("\n")
    .map((row) => row.split(","));
  const all = rows.map((row) => Object.fromEntries(header.map((column, index) => [column, Number(row[index])])));
  return new Map(all.filter((row) => row.step === all.at(-1).step).map((row) => [row.id, row]));
}

// Each as [red, green, blue].
export function pixelsOf(png) {
  const { data } = PNG.sync.read(png);
  return Array.from({ length: data.length / 4 }, (_, index) => [...data.subarray(4 * index, 4 * index + 3)]);
}

export const linkTo = (text, more = "") => `#toml=${deflateSync(text).toString("base64url")}${more}`;

// A tab with the page in it. `before` runs in it ahead of the page's own script.
export class Tab {
  static async open(hash, { before, ...options } = {}) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 1000, height: 560 }, permissions, ...options });
    const tab = Object.assign(new Tab(), { page: await context.newPage(), faults: [] });
    const { page, faults } = tab;
    page.setDefaultTimeout(PATIENCE);
    // WebGPU's complaints are warnings.
    page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("request", (request) => {
      const isOwn =
        request.method() === "GET" && [`${origin}/`, "data:", "blob:"].some((start) => request.url().startsWith(start));
      if (!isOwn) faults.push(`a request to ${request.url()}`);
    });
    if (before) await page.addInitScript(before);
    await page.goto(`${origin}/${hash}`);
    return tab;
  }

  // Fails if the console has had an error or a warning since the last call.
  assertQuiet() {
    assert.deepEqual(this.faults.splice(0), []);
  }

  async close() {
    await this.page.context().close();
    this.assertQuiet();
  }

  follow(hash) {
    return this.page.evaluate((hash) => (location.hash = hash), hash);
  }

  text(id) {
    return this.page.locator(`#${id}`).textContent();
  }

  // Waits until an element is shown and its text matches. Any other problem or mistake that the page shows is a failure.
  async shows(id, pattern) {
    for (const start = Date.now(); Date.now() - start < PATIENCE; await this.page.waitForTimeout(200)) {
      const shown = await this.page.evaluate(
        (ids) => {
          const elements = ids.map((id) => document.getElementById(id)).filter((element) => element.checkVisibility());
          return Object.fromEntries(elements.map((element) => [element.id, element.textContent]));
        },
        [id, "progress", "problem", "mistake"],
      );
      const complaint = shown.problem ?? shown.mistake;
      if (pattern.test(shown[id] ?? "") && !shown.progress) {
        this.expected = complaint;
        return shown[id];
      }
      assert.ok(
        complaint === undefined || complaint === this.expected,
        `waiting for ${pattern} in #${id}: ${complaint}`,
      );
      this.assertQuiet();
    }
    assert.fail(`gave up waiting for ${pattern} in #${id}`);
  }

  // Of the canvas.
  async pixels() {
    return pixelsOf(
      await this.page.screenshot({ clip: await this.page.locator("canvas").boundingBox(), scale: "css" }),
    );
  }

  // Looks until the number of pixels that pass `test` is `wanted`, and returns it.
  async countUntil(what, test, wanted) {
    let count;
    for (let looks = 0; looks < 100; looks++) {
      // Two screenshots must agree, since a frame may be on its way.
      const before = count;
      if (wanted((count = (await this.pixels()).filter(test).length)) && count === before) return count;
      await this.page.waitForTimeout(300);
    }
    assert.fail(`gave up waiting for ${what}, with ${count} pixels`);
  }

  screenshot(name) {
    return this.page.screenshot({ path: join(WEB, "screenshots", `${name}.png`) });
  }

  // Presses a key of the viewer, and keeps the file that it offers in the test's folder.
  async save(key, name) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.page.locator("canvas").press(key)]);
    await download.saveAs(join(folder, name));
    return readFileSync(join(folder, name));
  }

  // `files` has each one's bytes or text by its name.
  async drop(files) {
    const listed = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]);
    const dataTransfer = await this.page.evaluateHandle((listed) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of listed) transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    }, listed);
    await this.page.dispatchEvent("canvas", "drop", { dataTransfer });
  }
}
