// node drive.cjs NODE_MODULES CHROMIUM: a browser for tests/browser.py. Each line of input is a call
// of one of the commands below or of a method of Playwright's Page, and gets a line in answer.
const path = require("node:path");
const readline = require("node:readline");
const { chromium } = require(path.join(process.argv[2], "playwright-core"));

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const PATIENCE_MS = 120000;

let context;
let page;
const problems = [];

/** Resolves once what has happened so far is on the screen, with the page's clock at that time. */
const painted = () =>
  new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));

const commands = {
  async open(url, colorScheme) {
    await page?.close();
    page = await context.newPage();
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (to) => /^(file|blob):/.test(to.url()) || problems.push(to.url()));
    await page.emulateMedia({ colorScheme });
    await page.addInitScript(`window.painted = ${painted};
      window.firstView = new Promise((done) => addEventListener("load", () => done(painted())));`);
    await page.goto(url);
    return page.evaluate("firstView");
  },

  async download(selector) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
    const chunks = await (await download.createReadStream()).toArray();
    return [download.suggestedFilename(), Buffer.concat(chunks).toString()];
  },

  problems: () => problems.splice(0),
};

async function call(name, ...parameters) {
  if (name in commands) return commands[name](...parameters);
  const [first, second] = name.split(".");
  const result = await (second ? page[first][second](...parameters) : page[first](...parameters));
  await page.evaluate("painted()");
  return name.startsWith("wait") || ["reload", "screenshot"].includes(name) ? null : result;
}

async function main() {
  const browser = await chromium.launch({ executablePath: process.argv[3], args: FLAGS });
  context = await browser.newContext({ viewport: { width: 1366, height: 768 }, offline: true });
  context.setDefaultTimeout(PATIENCE_MS);
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const answer = await call(...JSON.parse(line)).then(
      (result) => ({ result }),
      (error) => ({ error: `${error.message}\n${problems.join("\n")}` }),
    );
    console.log(JSON.stringify(answer));
  }
  await browser.close();
}

main();
