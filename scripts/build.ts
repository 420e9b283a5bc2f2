// Writes dist/: the split bundle, a copy of the running Deno, and the launcher. The folder needs nothing else.
import { fileURLToPath } from "node:url";
import project from "../deno.json" with { type: "json" };

const root = fileURLToPath(new URL("..", import.meta.url));
const isWindows = Deno.build.os === "windows";
const runtime = isWindows ? "deno.exe" : "deno";

/** The user's own deno.json, package.json and lock files must have no say in how oah runs. */
const flags = [
  ...["run", "--no-config", "--no-lock", "--no-npm", "--no-remote", "--no-prompt"],
  ...Object.entries(project.permissions.oah).map(([name, value]) =>
    `--allow-${name}${value === true ? "" : `=${value}`}`
  ),
].join(" ");

const launcher = `#!/bin/sh
self=$0
while [ -L "$self" ]; do
  link=$(readlink "$self")
  case $link in /*) self=$link ;; *) self=$(dirname "$self")/$link ;; esac
done
case $self in */*) lib=\${self%/*}/../lib ;; *) lib=../lib ;; esac
# Deno would fold ".." as text, which goes wrong behind a linked folder.
CDPATH= cd -P -- "$lib" && lib=$PWD && cd -- "$OLDPWD" || exit 69
DENO_NO_UPDATE_CHECK=1 exec "$lib/${runtime}" ${flags} "$lib/main.js" "$@"
`;

const windowsLauncher = [
  "@echo off",
  "setlocal",
  "set DENO_NO_UPDATE_CHECK=1",
  `"%~dp0..\\lib\\${runtime}" ${flags} "%~dp0..\\lib\\main.js" %*`,
  "",
].join("\r\n");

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
  const args = ["bundle", ...options, "--code-splitting", "--outdir", folder, "src/main.ts"];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: root }).output();
  if (!success) throw new Error(new TextDecoder().decode(stderr));
  return [...Deno.readDirSync(folder)].map(({ name }) => Deno.readTextFileSync(`${folder}/${name}`)).join(
    "\n",
  );
}

/** The minifier inlines a `using` variable that is read only once, and its resource is then never released. */
function keepsEveryUsing(minified: string, readable: string): boolean {
  // Declarations on consecutive lines are rightly merged into one.
  return minified.match(/\busing [\w$]+=/g)?.length === readable.match(/(^ *(await )?using .*\n)+/gm)?.length;
}

const draft = await Deno.makeTempDir({ dir: root, prefix: "dist-" });
try {
  const [minified, readable] = await Promise.all([
    bundle(`${draft}/lib`, "--minify"),
    bundle(`${draft}/readable`),
  ]);
  if (!keepsEveryUsing(minified, readable)) {
    throw new Error("minifying dropped a `using`; write that one with try and finally");
  }
  await Deno.remove(`${draft}/readable`, { recursive: true });
  for (const { name } of [...Deno.readDirSync(`${draft}/lib`)]) {
    const path = `${draft}/lib/${name}`;
    const code = await Deno.readTextFile(path);
    await Deno.writeTextFile(path, withCompileHint(withHiddenImports(withoutEagerRequire(code))));
  }
  await Deno.copyFile(Deno.execPath(), `${draft}/lib/${runtime}`);
  await Deno.mkdir(`${draft}/bin`);
  await Deno.writeTextFile(`${draft}/bin/oah`, launcher, { mode: 0o755 });
  if (isWindows) await Deno.writeTextFile(`${draft}/bin/oah.cmd`, windowsLauncher);
  else await Deno.chmod(draft, 0o755);
  await Deno.remove(`${root}/dist`, { recursive: true }).catch(() => {});
  await Deno.rename(draft, `${root}/dist`);
} finally {
  await Deno.remove(draft, { recursive: true }).catch(() => {});
}
console.error(`Built dist/bin/oah ${project.version}`);
