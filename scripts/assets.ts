// The files of a release.
import { resolve } from "node:path";
import { sha256 } from "../src/platform/text.ts";
import { root, run } from "./bundle.ts";
import { stamped } from "./stamp.ts";

/** The name that the installers know each target by, and Deno's own. */
export const TARGETS: Record<string, string> = {
  "darwin-arm64": "aarch64-apple-darwin",
  "darwin-x64": "x86_64-apple-darwin",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "linux-x64": "x86_64-unknown-linux-gnu",
  "windows-x64": "x86_64-pc-windows-msvc",
};

export const OWN_TARGET = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;
export const RELEASE_FOLDER = resolve(root, "dist-release");
export const COMPILED_FOLDER = resolve(root, "dist-compiled");
export const binaryName = (target: string): string => target.startsWith("windows") ? "oah.exe" : "oah";

/** Packs the folder `oah` in `parent`, with the licences. */
export async function writeArchive(parent: string, path: string): Promise<void> {
  for (const name of ["LICENSE", "THIRD_PARTY_NOTICES.md"]) {
    await Deno.copyFile(resolve(root, name), `${parent}/oah/${name}`);
  }
  // Relative names, since GNU tar takes `C:` for a host.
  await run("tar", ["-czf", "oah.tar.gz", "oah"], parent);
  await Deno.copyFile(`${parent}/oah.tar.gz`, path);
}

/** Adds the installers, and then the checksums of everything in the folder. */
export async function completeRelease(folder: string): Promise<void> {
  for (const name of ["install.sh", "install.ps1"]) {
    await Deno.writeTextFile(`${folder}/${name}`, stamped(await Deno.readTextFile(resolve(root, name))));
  }
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name).filter((name) => name !== "SHA256SUMS");
  let sums = "";
  for (const name of names.sort()) {
    sums += `${await sha256(await Deno.readFile(`${folder}/${name}`))}  ${name}\n`;
  }
  await Deno.writeTextFile(`${folder}/SHA256SUMS`, sums);
}
