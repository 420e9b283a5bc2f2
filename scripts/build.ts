// Writes dist/: the split bundle, a copy of the running Deno, and the launcher. The folder needs nothing else.
import project from "../deno.json" with { type: "json" };
import { draftFolder, root, runtimeFlags, writeBundle } from "./bundle.ts";

const isWindows = Deno.build.os === "windows";
const runtime = isWindows ? "deno.exe" : "deno";
// Deno caches a module's code before running it, so a function that V8 leaves for later is compiled anew on every start.
// A compiled binary caches only what its very first start loads, and would lose time by this flag.
const flags = ["run", ...runtimeFlags("--no-lazy")].join(" ");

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

export async function writePortable(folder: string): Promise<void> {
  await writeBundle(`${folder}/lib`);
  await Deno.copyFile(Deno.execPath(), `${folder}/lib/${runtime}`);
  await Deno.mkdir(`${folder}/bin`);
  await Deno.writeTextFile(`${folder}/bin/oah`, launcher, { mode: 0o755 });
  if (isWindows) await Deno.writeTextFile(`${folder}/bin/oah.cmd`, windowsLauncher);
}

if (import.meta.main) {
  await using draft = await draftFolder();
  await writePortable(draft.path);
  await Deno.remove(`${root}/dist`, { recursive: true }).catch(() => {});
  await Deno.rename(draft.path, `${root}/dist`);
  console.error(`Built dist/bin/oah ${project.version}`);
}
