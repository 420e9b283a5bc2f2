// For conditions about a page: the project's Playwright, its screenshots, and how a person starts the app.
import { basename, dirname } from "pathe";
import type { Gate } from "../gates/ledger.ts";
import { exists, listFolder, makeFolder, remove, stat } from "../platform/files.ts";
import { keptFolder } from "../platform/paths.ts";
import { LOCK_FILES } from "../task/lock_files.ts";

const MANIFESTS = ["package.json", "pyproject.toml", "requirements.txt", "requirements-dev.txt"];
const MAX_SCREENSHOTS = 12;
const MAX_SCREENSHOT_BYTES = 2 << 20;

const textOf = (file: string): string => stat(file)?.isFile ? Deno.readTextFileSync(file) : "";

export function hasPlaywright(root: string): boolean {
  return listFolder(root).some(({ name }) => name.startsWith("playwright.config.")) ||
    MANIFESTS.some((name) => /(?<![\w.])playwright\b/.test(textOf(`${root}/${name}`)));
}

const screenshotsFolder = (stateDir: string, content: string): string =>
  `${keptFolder(stateDir, content)}/screenshots`;

/** Keeps the pictures that a gate's run wrote, in place of those of its last run on this content. */
export function keepScreenshots(stateDir: string, content: string, gate: Gate, files: string[]): void {
  const folder = `${screenshotsFolder(stateDir, content)}/${gate.ref.replace(":", "-")}`;
  remove(folder);
  const small = files.filter((file) => stat(file)!.size <= MAX_SCREENSHOT_BYTES);
  for (const file of small.slice(0, MAX_SCREENSHOTS)) {
    // Playwright names the folder for the test.
    const name = `${basename(dirname(file))} ${basename(file)}`.slice(-120);
    Deno.writeFileSync(`${makeFolder(folder)}/${name}`, Deno.readFileSync(file), { mode: 0o600 });
  }
}

export function screenshotsOf(
  stateDir: string,
  content: string,
): { gate: string; name: string; file: string }[] {
  const folder = screenshotsFolder(stateDir, content);
  const names = (path: string) => listFolder(path).map(({ name }) => name).sort();
  return names(folder).flatMap((gate) =>
    names(`${folder}/${gate}`).map((name) => ({ gate, name, file: `${folder}/${gate}/${name}` }))
  ).slice(0, MAX_SCREENSHOTS);
}

const STARTERS: [file: string, command: string][] = [
  ["manage.py", "python manage.py runserver"],
  ["bin/rails", "bin/rails server"],
  ["src/main.rs", "cargo run"],
  ["main.go", "go run ."],
  ["index.html", "python3 -m http.server --bind 127.0.0.1"],
];

/** The command that most likely starts the project's app, or null. */
export function startCommandIn(root: string): string | null {
  const scriptIn = (file: string) =>
    ["dev", "start", "serve", "preview"].find((name) =>
      new RegExp(`"${name}"\\s*:\\s*["{]`).test(textOf(`${root}/${file}`))
    );
  const [script, denoTask] = [scriptIn("package.json"), scriptIn("deno.json") ?? scriptIn("deno.jsonc")];
  const lock = LOCK_FILES.find(({ name, manifest }) =>
    manifest === "package.json" && exists(`${root}/${name}`)
  );
  if (script) return `${lock?.install?.split(" ")[0] ?? "npm"} run ${script}`;
  return denoTask
    ? `deno task ${denoTask}`
    : STARTERS.find(([file]) => exists(`${root}/${file}`))?.[1] ?? null;
}
