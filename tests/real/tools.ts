// The third-party programs and sources that these tests run. They live in .cache/, each under its version.
import { dirname, join } from "node:path";
import { CLAUDE, CODEX } from "../../src/setup/ci/engine_versions.ts";
import { exists } from "../support/world.ts";

export const CACHE = join(import.meta.dirname, "../../.cache");

const GH = "2.102.0";
/** It ships its tests, and `npm test` needs no network. */
const PROJECT = { name: "json-stable-stringify", version: "1.0.1" };

export const folderOf = (name, version) => join(CACHE, "real", `${name}-${version}`);

export const ENGINES = {
  claude: join(folderOf("claude", CLAUDE), "node_modules/.bin/claude"),
  codex: join(folderOf("codex", CODEX), "node_modules/.bin/codex"),
};
export const PROJECT_SOURCES = join(folderOf(PROJECT.name, PROJECT.version), "package");
/** Holds the project's dependencies, so that `npm ci` works offline. */
export const PROJECT_NPM_CACHE = join(folderOf(PROJECT.name, PROJECT.version), "npm-cache");

export function onPath(name) {
  return Deno.env.get("PATH").split(":").filter(Boolean).map((folder) => join(folder, name)).find(exists);
}

export const findGh = () => onPath("gh") ?? join(folderOf("gh", GH), "bin/gh");

export class InstallError extends Error {}

export async function run(cwd, program, ...args) {
  if (!onPath(program)) throw new InstallError(`${program} is needed, and is not on PATH.`);
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd, stdin: "null" }).output();
  if (success) return;
  const decoder = new TextDecoder();
  throw new InstallError(
    `${program} ${args.join(" ")} failed:\n${decoder.decode(stdout)}${decoder.decode(stderr)}`,
  );
}

/** The mark is written last, so an interrupted install starts again. */
export async function once(name, version, install) {
  const folder = folderOf(name, version);
  const mark = join(folder, ".installed");
  if (exists(mark)) return;
  console.error(`Installing ${name} ${version} in ${folder}`);
  if (exists(folder)) Deno.removeSync(folder, { recursive: true });
  Deno.mkdirSync(dirname(folder), { recursive: true });
  await install(folder);
  Deno.writeTextFileSync(mark, "");
}

const QUIET = ["--no-audit", "--no-fund"];

export const fromNpm = (name, version) => (folder) => {
  Deno.mkdirSync(folder);
  return run(folder, "npm", "install", "--prefix", folder, ...QUIET, `${name}@${version}`);
};

export const fromConda = (name, version) => (folder) => {
  if (!onPath("micromamba")) {
    throw new InstallError(
      `These tests need ${name}. Put it on PATH, or put micromamba there to have it fetched from conda-forge.`,
    );
  }
  const channel = ["--override-channels", "--channel", "conda-forge"];
  return run(CACHE, "micromamba", "create", "--yes", "--prefix", folder, ...channel, `${name}=${version}`);
};

async function fetchProject(folder) {
  Deno.mkdirSync(folder);
  await run(folder, "npm", "pack", `${PROJECT.name}@${PROJECT.version}`);
  await run(folder, "tar", "-xzf", `${PROJECT.name}-${PROJECT.version}.tgz`);
  // A lock file with addresses lets `npm ci` take each package from the cache without asking a registry.
  const lock = ["--package-lock", "--omit-lockfile-registry-resolved=false", "--include=dev"];
  await run(
    PROJECT_SOURCES,
    "npm",
    "install",
    ...QUIET,
    ...lock,
    "--ignore-scripts",
    "--cache",
    PROJECT_NPM_CACHE,
  );
  Deno.removeSync(join(PROJECT_SOURCES, "node_modules"), { recursive: true });
}

export async function installMissing() {
  if (!onPath("gh")) await once("gh", GH, fromConda("gh", GH));
  await once("claude", CLAUDE, fromNpm("@anthropic-ai/claude-code", CLAUDE));
  await once("codex", CODEX, fromNpm("@openai/codex", CODEX));
  await once(PROJECT.name, PROJECT.version, fetchProject);
  // The tests have no network, so what else one needs is fetched by a `*_tools.ts` beside it.
  for (const { name } of [...Deno.readDirSync(import.meta.dirname)]) {
    if (name.endsWith("_tools.ts")) await (await import(`./${name}`)).install();
  }
}
