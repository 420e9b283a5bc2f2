// Writes a folder that the installers can take oah from: archives, the installers and SHA256SUMS.
// The archive is this machine's portable package or, with --compiled, each binary in dist-compiled/.
import { parseArgs } from "node:util";
import {
  binaryName,
  COMPILED_FOLDER,
  completeRelease,
  OWN_TARGET,
  RELEASE_FOLDER,
  writeArchive,
} from "./assets.ts";
import { writePortable } from "./build.ts";
import { draftFolder } from "./bundle.ts";

const { out, compiled } = parseArgs({
  args: Deno.args,
  options: { out: { type: "string", default: RELEASE_FOLDER }, compiled: { type: "boolean" } },
}).values;

async function pack(name: string, fill: (folder: string) => Promise<void>): Promise<void> {
  await using draft = await draftFolder();
  await Deno.mkdir(`${draft.path}/oah`);
  await fill(`${draft.path}/oah`);
  await writeArchive(draft.path, `${out}/${name}.tar.gz`);
  console.error(`Packed ${out}/${name}.tar.gz`);
}

// An older archive left here would be checksummed, and installed, as this version.
if (out === RELEASE_FOLDER) await Deno.remove(out, { recursive: true }).catch(() => {});
await Deno.mkdir(out, { recursive: true });
if (!compiled) await pack(`oah-portable-${OWN_TARGET}`, writePortable);
for (const { name: target } of compiled ? [...Deno.readDirSync(COMPILED_FOLDER)] : []) {
  await pack(`oah-${target}`, async (folder) => {
    const binary = binaryName(target);
    const bytes = await Deno.readFile(`${COMPILED_FOLDER}/${target}/${binary}`);
    // A workflow's artifacts lose their modes.
    await Deno.writeFile(`${folder}/${binary}`, bytes, { mode: 0o755 });
  });
}
await completeRelease(out);
