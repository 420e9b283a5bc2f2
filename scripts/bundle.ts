// The program as JavaScript, and how it is run: the same for the portable package and the compiled binaries.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import project from "../deno.json" with { type: "json" };
import { stamped } from "./stamp.ts";

export const root = fileURLToPath(new URL("..", import.meta.url));

const V8_FLAGS = [
  // A young generation of this size spares short commands a collection, and keeps a long run's memory flat.
  "--min-semi-space-size=4",
  "--max-semi-space-size=4",
  // Left to itself, the old one grows to several times what is in use: 250 MiB in place of 180 for a large team.
  "--heap-growing-percent=40",
  // At the usual 400 calls, a short command starts the optimizer and ends before it can gain by it.
  "--invocation-count-for-maglev=2000",
];

/** The user's own deno.json, package.json and lock files must have no say in how oah runs. */
export const runtimeFlags = (...v8Flags: string[]): string[] => [
  ...["--no-config", "--no-lock", "--no-npm", "--no-remote", "--no-prompt"],
  `--v8-flags=${[...V8_FLAGS, ...v8Flags]}`,
  ...Object.entries(project.permissions.oah).map(([name, value]) =>
    `--allow-${name}${value === true ? "" : `=${value}`}`
  ),
];

/** Returns what it printed. */
export async function run(program: string, args: string[], cwd = root): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd }).output();
  if (!success) throw new Error(new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

/** A folder that is removed with its scope. It is beside `dist`, so that moving there is a rename. */
export async function draftFolder(): Promise<{ path: string } & AsyncDisposable> {
  const path = await Deno.makeTempDir({ dir: root, prefix: "dist-" });
  if (Deno.build.os !== "windows") await Deno.chmod(path, 0o755);
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }).catch(() => {}) };
}

/**
 * One dependency calls `require`, so the bundler imports node:module in the chunk that every command loads,
 * which doubles start-up time. All that is ever required is a built-in module, and that needs no import.
 */
function withoutEagerRequire(code: string): string {
  const eager = /import\{createRequire as (\w+)\} from "node:module";var ([\w$]+)=\1\(import\.meta\.url\);/;
  const lazy = code.replace(eager, "var $2=id=>process.getBuiltinModule(id);");
  if (lazy.includes('"node:module"')) throw new Error("the bundle still imports node:module");
  return lazy;
}

/** The MCP SDK's defaults, Ajv and node:process. oah brings its own, and loading these would add a third to `oah mcp`. */
const SDK_DEFAULTS = "@modelcontextprotocol/server/_shims";

function withoutSdkDefaults(code: string): string {
  return code.replace(new RegExp(`import(\\{[^}]*\\}from)?"${SDK_DEFAULTS}";`, "g"), "");
}

/** At start-up Deno reads every file that a literal `import()` names. It cannot see through a call. */
function withHiddenImports(code: string): string {
  return code.replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, "import(String($1))");
}

/** The files' texts by name. Splitting keeps the slow imports out of the commands that do not use them. */
async function bundle(entries: string[], ...options: string[]): Promise<Map<string, string>> {
  await using draft = await draftFolder();
  const splitting = ["--code-splitting", "--outdir", draft.path];
  await run(Deno.execPath(), ["bundle", ...options, `--external=${SDK_DEFAULTS}`, ...splitting, ...entries]);
  const names = [...Deno.readDirSync(draft.path)].map(({ name }) => name);
  return new Map(names.map((name) => [name, Deno.readTextFileSync(`${draft.path}/${name}`)]));
}

/** The minifier inlines a `using` variable that is read only once, and its resource is then never released. */
function keepsEveryUsing(minified: string, readable: string): boolean {
  // Declarations on consecutive lines are rightly merged into one.
  return minified.match(/\busing [\w$]+=/g)?.length === readable.match(/(^ *(await )?using .*\n)+/gm)?.length;
}

const mended = (code: string): string => withoutEagerRequire(withoutSdkDefaults(stamped(code)));

/** Writes the bundle of one module, and returns the name to import it by. */
export async function writeEntry(entry: string, folder: string): Promise<string> {
  const [minified, readable] = await Promise.all([bundle([entry], "--minify"), bundle([entry])]);
  const files = new Map([...minified].map(([name, code]) => [name, mended(code)]));
  if (!keepsEveryUsing([...files.values()].join("\n"), [...readable.values()].join("\n"))) {
    throw new Error("minifying dropped a `using`; write that one with try and finally");
  }
  // The names depend on the content, so that two versions can share a folder during an upgrade.
  const hash = createHash("sha256").update([...files].flat().sort().join()).digest("hex").slice(0, 8);
  for (const [name, code] of files) {
    const renamed = code.replace(
      /"\.\/([\w-]+\.js)"/g,
      (whole, target) => files.has(target) ? `"./${hash}-${target}"` : whole,
    );
    Deno.writeTextFileSync(`${folder}/${hash}-${name}`, withHiddenImports(renamed));
  }
  return `${hash}-${basename(entry, ".ts")}.js`;
}

/**
 * Writes `main.js` and its chunks. In one bundle, every command's needs would cut the shared code into pieces, and
 * each piece costs time to load. So each module that main.ts loads is bundled apart; a process uses only one.
 */
export async function writeBundle(folder: string): Promise<void> {
  await Deno.mkdir(folder, { recursive: true });
  let main = (await bundle(["src/main.ts"], "--minify", "--external=./cli/*")).get("main.js")!;
  await Promise.all([...main.matchAll(/"\.\/(cli\/[\w/]+\.ts)"/g)].map(async ([specifier, path]) => {
    const name = await writeEntry(`src/${path}`, folder);
    main = main.replace(specifier, `"./${name}"`);
  }));
  await Deno.writeTextFile(`${folder}/main.js`, withHiddenImports(main));
}
