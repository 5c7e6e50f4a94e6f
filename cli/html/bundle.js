// node bundle.js OUT.c: bundles the viewer into the start of a page, and writes that as C.
// The libraries are those in packages/node_modules beside OUT.c.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const out = path.resolve(process.argv[2]);
const modules = path.join(path.dirname(out), "packages", "node_modules");
const esbuild = createRequire(path.join(modules, "any.js"))("esbuild");
const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");

const { outputFiles, metafile } = esbuild.buildSync({
  entryPoints: [path.join(here, "src", "main.tsx")],
  nodePaths: [modules],
  outdir: "unused",
  bundle: true,
  minify: true,
  write: false,
  metafile: true,
  legalComments: "none",
  target: "es2022",
});

/** The whole licence of each library that has code in the bundle. */
function notices() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (input) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  );
  // dagre's own bundle holds graphlib.
  folders.push(path.join(modules, "@dagrejs", "graphlib"));
  const texts = [...new Set(folders)].map((folder) => {
    const { name, version } = JSON.parse(read(folder, "package.json"));
    return `${name} ${version}\n\n${read(folder, "LICENSE").trim()}\n`;
  });
  return texts.sort().join("\n");
}

const output = (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text;
const parts = {
  NOTICES: notices().replaceAll("--", "- -"),
  STYLE: `<style>${output(".css")}</style>`,
  // In a script, this would change how the browser looks for its end.
  SCRIPT: `<script>${output(".js").replaceAll("<!--", "\\x3C!--")}</script>`,
};
const html = read(here, "src", "page.html").replace(/@([A-Z]+)@/g, (_, name) => parts[name]);
const bytes = new TextEncoder()
  .encode(html)
  .join()
  .replace(/(?:\d+,){24}/g, "$&\n");

fs.writeFileSync(
  `${out}.tmp`,
  `/* Made by bundle.js. */
#include <stddef.h>
const unsigned char html_viewer[] = {
${bytes}};
const size_t html_viewer_size = sizeof html_viewer;
`,
);
fs.renameSync(`${out}.tmp`, out);
