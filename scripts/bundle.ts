// The program as JavaScript, and how it is run: the same for the portable package and the compiled binaries.
import { fileURLToPath } from "node:url";
import project from "../deno.json" with { type: "json" };
import { stamped } from "./stamp.ts";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** The user's own deno.json, package.json and lock files must have no say in how oah runs. */
export const RUNTIME_FLAGS = [
  ...["--no-config", "--no-lock", "--no-npm", "--no-remote", "--no-prompt"],
  // A small young generation keeps a long run's memory flat.
  "--v8-flags=--max-semi-space-size=2",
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

/** Deno caches a module's code before running it, so without this V8 hint each function is compiled anew on every start. */
function withCompileHint(code: string): string {
  const isLibrary = code.length > 200_000;
  return isLibrary ? code : `//# allFunctionsCalledOnLoad\n${code}`;
}

/** Returns all of the code. Splitting keeps the slow imports out of the commands that do not use them. */
async function bundle(folder: string, ...options: string[]): Promise<string> {
  const args = [
    "bundle",
    ...options,
    `--external=${SDK_DEFAULTS}`,
    "--code-splitting",
    "--outdir",
    folder,
    "src/main.ts",
  ];
  await run(Deno.execPath(), args);
  return [...Deno.readDirSync(folder)].map(({ name }) => Deno.readTextFileSync(`${folder}/${name}`)).join(
    "\n",
  );
}

/** The minifier inlines a `using` variable that is read only once, and its resource is then never released. */
function keepsEveryUsing(minified: string, readable: string): boolean {
  // Declarations on consecutive lines are rightly merged into one.
  return minified.match(/\busing [\w$]+=/g)?.length === readable.match(/(^ *(await )?using .*\n)+/gm)?.length;
}

/** Writes `main.js` and its chunks. */
export async function writeBundle(folder: string): Promise<void> {
  await using other = await draftFolder();
  const [minified, readable] = await Promise.all([bundle(folder, "--minify"), bundle(other.path)]);
  if (!keepsEveryUsing(minified, readable)) {
    throw new Error("minifying dropped a `using`; write that one with try and finally");
  }
  for (const { name } of [...Deno.readDirSync(folder)]) {
    const path = `${folder}/${name}`;
    const code = withoutSdkDefaults(stamped(await Deno.readTextFile(path)));
    await Deno.writeTextFile(path, withCompileHint(withHiddenImports(withoutEagerRequire(code))));
  }
}
