// Uses examples/web as a person would, and compares what it draws with the native snapshots.
// scripts/prove-web runs this with a browser and the labelled sky.

const assert = require("node:assert");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

const [executablePath, sky] = process.argv.slice(2);
const QUIET = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
const BACKENDS = {
  webgpu: ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader", "--use-webgpu-adapter=swiftshader"],
  gl: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
};
// The size, views and tolerance of tests/suite/snapshots.rs.
const VIEWPORT = { width: 192, height: 128 };
const SHARED = { fov: 100, level: 3 };
const VIEWS = { front: { yaw: 0, pitch: 0 }, corner: { yaw: 45, pitch: 35 }, behind: { yaw: -135, pitch: -35 } };
const TOLERANCE = { mean: 0.8, levels: 24, share: 0.001 };

const FILES = {
  "/": ["examples/web/index.html", "text/html"],
  "/pkg/welkin_web.js": ["examples/web/pkg/welkin_web.js", "text/javascript"],
  "/pkg/welkin_web_bg.wasm": ["examples/web/pkg/welkin_web_bg.wasm", "application/wasm"],
  "/sky": [sky, "image/png"],
  ...Object.fromEntries(Object.keys(VIEWS).map((name) => [`/${name}`, [`tests/snapshots/${name}.png`, "image/png"]])),
};
const server = http.createServer((request, response) => {
  const [file, type] = FILES[request.url] ?? [];
  if (file) response.writeHead(200, { "content-type": type }).end(fs.readFileSync(file));
  else response.writeHead(404).end();
});

// These two run in the page.
async function drop([url, name]) {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await (await fetch(url)).blob()], name));
  dispatchEvent(new DragEvent("drop", { dataTransfer }));
}

async function differences([name, view]) {
  Object.assign(welkin.view, view);
  welkin.draw();
  const pictures = [document.querySelector("canvas").toDataURL(), `/${name}`];
  const [drawn, reference] = await Promise.all(pictures.map(async (url) => {
    const bitmap = await createImageBitmap(await (await fetch(url)).blob());
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    return [...context.getImageData(0, 0, bitmap.width, bitmap.height).data].filter((_, index) => index % 4 < 3);
  }));
  return reference.map((level, index) => Math.abs(level - drawn[index]));
}

async function prove(backend, flags) {
  const browser = await chromium.launch({ executablePath, args: [...QUIET, ...flags] });
  try {
    const page = await browser.newPage({ viewport: VIEWPORT });
    const errors = [];
    page.on("pageerror", (error) => errors.push(`${error}`));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    const says = (text) => page.getByText(text).waitFor({ timeout: 120_000 }).catch(async () => {
      assert.fail(`expected "${text}", and the page says "${await page.textContent("p")}" ${errors}`);
    });
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await says(`cube on ${backend}`);
    await page.evaluate(drop, ["/", "page.html"]);
    await says("Error:");
    await page.evaluate(drop, ["/sky", path.basename(sky)]);
    await says(path.basename(sky));

    for (const mode of ["strip", "cube"]) {
      await page.keyboard.press("m");
      await says(`${mode} on ${backend}`);
      for (const [name, view] of Object.entries(VIEWS)) {
        const gaps = await page.evaluate(differences, [name, { ...SHARED, ...view }]);
        const mean = gaps.reduce((sum, gap) => sum + gap) / gaps.length;
        const share = gaps.filter((gap) => gap > TOLERANCE.levels).length / gaps.length;
        console.log(`${name}-${mode}-${backend}: mean ${mean.toFixed(3)}, ${(100 * share).toFixed(3)}% over ${TOLERANCE.levels}`);
        assert(mean <= TOLERANCE.mean && share <= TOLERANCE.share);
      }
    }

    const yaw = () => page.evaluate(() => welkin.view.yaw);
    const before = await yaw();
    await page.mouse.move(100, 20);
    await page.mouse.down();
    await page.mouse.move(60, 20);
    await page.mouse.up();
    assert((await yaw()) > before + 20, "a drag to the left looks to the right");
    assert.deepStrictEqual(errors, []);
  } finally {
    await browser.close();
  }
}

server.listen(0, "127.0.0.1", async () => {
  try {
    for (const [backend, flags] of Object.entries(BACKENDS)) await prove(backend, flags);
    console.log("PASS");
  } finally {
    server.close();
  }
});
