// The program as JavaScript, and how it is run: the same for the portable package and the compiled binaries.
import { isBuiltin } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { rolldown } from "rolldown";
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
  // Likewise, a pattern would be compiled to machine code at its second use.
  "--regexp-tier-up-ticks=50",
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

/** The MCP SDK's defaults, Ajv and node:process. oah brings its own, and loading these would add a third to `oah mcp`. */
const SDK_DEFAULTS = "@modelcontextprotocol/server/_shims";

const REPLACED: Record<string, string> = {
  [SDK_DEFAULTS]: "export let process, DefaultJsonSchemaValidator;",
  // Loading node:module doubles start-up time, and all that a dependency ever requires is a built-in module.
  "node:module": "export const createRequire = () => (id) => process.getBuiltinModule(id);",
};

/** At start-up Deno reads every file that a literal `import()` names. It cannot see through a call. */
function withHiddenImports(code: string): string {
  return code.replace(/\bimport\((["`]\.\/[\w-]+\.js["`])\)/g, "import(String($1))");
}

/**
 * Writes the bundle of one module, and returns the name to import it by. Deno finds the packages and splits off what is
 * loaded on use. Each of its many pieces costs time to load, so Rolldown joins those that are always loaded together.
 */
export async function writeEntry(entry: string, folder: string): Promise<string> {
  await using draft = await draftFolder();
  const splitting = ["--code-splitting", "--outdir", draft.path];
  await run(Deno.execPath(), ["bundle", `--external=${SDK_DEFAULTS}`, ...splitting, entry]);
  await using bundle = await rolldown({
    input: `${draft.path}/${basename(entry, ".ts")}.js`,
    cwd: draft.path,
    platform: "neutral",
    preserveEntrySignatures: "allow-extension",
    external: (id) => isBuiltin(id) && !REPLACED[id],
    plugins: [{ name: "replaced", resolveId: (id) => REPLACED[id] && id, load: (id) => REPLACED[id] }],
  });
  // The names depend on the content, so that two versions can share a folder during an upgrade.
  const { output } = await bundle.generate({
    entryFileNames: "[name]-[hash].js",
    // Compressing inlines a `using` variable that is read only once, and its resource is then never released.
    minify: { compress: false },
    comments: false,
    // One letter beyond Latin-1 would have V8 keep the whole file at two bytes a letter.
    charset: "ascii",
  });
  for (const file of output.filter((each) => each.type === "chunk")) {
    Deno.writeTextFileSync(`${folder}/${file.fileName}`, withHiddenImports(stamped(file.code)));
  }
  return output[0].fileName;
}

/**
 * Writes `main.js` and its chunks. In one bundle, every command's needs would cut the shared code into pieces, and
 * each piece costs time to load. So each module that main.ts loads is bundled apart; a process uses only one.
 */
export async function writeBundle(folder: string): Promise<void> {
  await Deno.mkdir(folder, { recursive: true });
  let main = await run(Deno.execPath(), ["bundle", "--minify", "--external=./cli/*", "src/main.ts"]);
  await Promise.all([...main.matchAll(/"\.\/(cli\/[\w/]+\.ts)"/g)].map(async ([specifier, path]) => {
    const name = await writeEntry(`src/${path}`, folder);
    main = main.replace(specifier, `"./${name}"`);
  }));
  await Deno.writeTextFile(`${folder}/main.js`, withHiddenImports(main));
}
