// Real hunks: the differences between published versions of npm packages, fetched into .cache/.
import { join } from "node:path";
import { folderOf, once, run } from "../real/tools.ts";

/** Each package's two versions, and the files to compare, which leaves generated ones out. */
export const TUNED_ON = [
  ["eslint", "7.0.0", "8.0.0", /^(lib\/.*\.js|[^/]*\.md)$/],
  ["rxjs", "6.6.7", "7.8.1", /^src\/.*\.(ts|json)$/],
  ["node-gyp", "7.0.0", "11.0.0", /\.(py|js|md|gypi)$/],
  ["node-addon-api", "3.0.0", "8.0.0", /\.(h|md)$/],
  ["cordova-android", "9.0.0", "13.0.0", /\.(java|gradle|xml)$/],
  ["@openzeppelin/contracts", "4.0.0", "4.9.0", /\.sol$/],
  ["bootstrap", "5.0.0", "5.3.0", /^(scss|js\/src)\//],
  ["fastify", "4.0.0", "4.28.0", /\.(md|d\.ts)$/],
  ["sharp", "0.28.0", "0.33.0", /\.(cc|h|js|gyp|md)$/],
  ["nan", "2.0.0", "2.22.0", /\.(h|md)$/],
  ["mocha", "8.0.0", "10.0.0", /^(lib\/.*\.js|[^/]*\.md)$/],
  ["cordova-ios", "6.0.0", "7.0.0", /\.(m|h|js|md)$/],
  ["webpack", "5.0.0", "5.50.0", /^lib\/.*\.js$/],
  ["express", "4.0.0", "4.21.0", /\.(js|md)$/],
  ["axios", "0.19.0", "1.6.0", /^(lib\/.*\.js|[^/]*\.(md|d\.ts))$/],
  ["@capacitor/ios", "3.0.0", "6.0.0", /\.(swift|m|h|podspec)$/],
  ["expo-camera", "12.0.3", "14.0.0", /^(android|ios|src)\/.*\.(kt|gradle|m|tsx?)$/],
  ["canvas", "2.0.1", "2.11.0", /\.(cc|h|js|md|gyp)$/],
  ["bulma", "0.7.0", "0.9.4", /\.(sass|md)$/],
  ["commander", "5.0.0", "12.0.0", /\.(md|d\.ts)$/],
  ["nodemailer", "4.0.0", "6.0.0", /^(lib\/.*\.js|[^/]*\.md)$/],
  ["koa", "2.0.0", "3.0.0", /^(lib\/.*\.js|[^/]*\.md)$/],
  ["better-sqlite3", "6.0.0", "9.0.0", /^(src\/.*\.[ch]pp|lib\/.*\.js|[^/]*\.(md|gyp))$/],
  ["react-native-svg", "10.0.0", "13.0.0", /^((android|src)\/.*\.(java|gradle|tsx?)|[^/]*\.md)$/],
  ["marked", "1.0.0", "4.0.0", /^(src\/.*\.js|[^/]*\.md)$/],
  ["ws", "3.0.0", "8.0.0", /^(lib\/.*\.js|[^/]*\.md)$/],
  ["handlebars", "3.0.0", "4.0.0", /^(lib\/.*\.js|[^/]*\.md)$/],
  ["socket.io", "3.0.0", "4.0.0", /^(dist\/[^/]*\.(js|d\.ts)|[^/]*\.md)$/],
  [
    "react-native-webview",
    "9.0.0",
    "13.0.0",
    /^((android|apple|windows)\/.*\.(java|m|h|cpp|gradle)|[^/]*\.md)$/,
  ],
  ["node-pty", "0.9.0", "1.0.0", /^((src|typings|deps\/winpty\/src)\/.*\.(cc|h|ts)|[^/]*\.(md|gyp))$/],
];
/** No rule was written or changed with these in view. Change one to suit them, and they belong above. */
export const HELD_OUT = [
  ["yargs", "12.0.0", "15.0.0", /^(lib\/.*\.js|[^/]*\.(js|md))$/],
  ["postcss", "8.0.0", "8.4.0", /^lib\/.*\.(js|d\.ts)$/],
  ["sqlite3", "4.0.0", "5.1.0", /^(src\/.*|lib\/.*\.js|[^/]*\.(md|gyp))$/],
  ["@capacitor/android", "3.0.0", "6.0.0", /\.(java|gradle)$/],
  ["pino", "6.0.0", "8.0.0", /^(lib\/.*\.js|docs\/.*\.md)$/],
];

async function fetched(name, version) {
  const flat = name.replace("@", "").replace("/", "-");
  await once(flat, version, async (folder) => {
    Deno.mkdirSync(folder);
    await run(folder, "npm", "pack", `${name}@${version}`);
    await run(folder, "tar", "-xzf", `${flat}-${version}.tgz`);
  });
  return join(folderOf(flat, version), "package");
}

function hunksBetween(older, newer) {
  const args = [
    "diff",
    "--no-index",
    "--no-prefix",
    "--no-renames",
    "--diff-filter=M",
    "--ignore-cr-at-eol",
    "-U0",
  ];
  const { stdout } = new Deno.Command("git", {
    args: [...args, older, newer],
    env: { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" },
  }).outputSync();
  return new TextDecoder().decode(stdout).split(/^diff --git /m).slice(1).map((part) => ({
    path: part.slice(older.length).split(" ")[0],
    ranges: [...part.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)].map((match) => {
      const [from, length, newFrom, newLength] = match.slice(1).map((digits) => Number(digits ?? 1));
      const start = length === 0 ? from : from - 1;
      return { from: start, to: start + length, newFrom: newFrom - 1, newTo: newFrom - 1 + newLength };
    }),
  }));
}

/** A file's lines, and how to put lines together as it does. Null if its endings are mixed. */
function layoutOf(text) {
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  const last = text.endsWith("\n") ? ending : "";
  const bom = text.startsWith("\ufeff") ? "\ufeff" : "";
  const lines = text.slice(bom.length, text.length - last.length).split(/\r?\n/);
  const textOf = (each) => bom + each.join(ending) + last;
  return text !== "" && textOf(lines) === text ? { lines, textOf } : null;
}

/** Each changed file as `{ name, before, after, textOf, hunks }`. An edit keeps a file's endings, so `after` has them. */
export async function changedFiles(packages) {
  const files = [];
  for (const [name, oldVersion, newVersion, wanted] of packages) {
    const folders = [await fetched(name, oldVersion), await fetched(name, newVersion)];
    for (const { path, ranges } of hunksBetween(...folders).filter(({ path }) => wanted.test(path))) {
      const [old, fresh] = folders.map((folder) => layoutOf(Deno.readTextFileSync(join(folder, path))));
      if (!old || !fresh || ranges.length === 0) continue;
      const hunks = ranges.map(({ from, to, newFrom, newTo }) => (
        { name: path, file: old.lines, from, to, lines: fresh.lines.slice(newFrom, newTo) }
      ));
      files.push({ name: path, before: old.lines, after: fresh.lines, textOf: old.textOf, hunks });
    }
  }
  return files;
}
