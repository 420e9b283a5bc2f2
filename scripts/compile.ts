// Writes dist-compiled/TARGET/oah for the named targets, or for all. Deno downloads a runtime for each.
import { binaryName, COMPILED_FOLDER, TARGETS } from "./assets.ts";
import { draftFolder, run, runtimeFlags, writeBundle } from "./bundle.ts";

const targets = Deno.args.length > 0 ? Deno.args : Object.keys(TARGETS);
const unknown = targets.find((target) => !Object.hasOwn(TARGETS, target));
if (unknown) {
  console.error(`${unknown} is not one of: ${Object.keys(TARGETS).join(", ")}`);
  Deno.exit(2);
}

await using draft = await draftFolder();
await writeBundle(draft.path);
// The bundle hides its lazy imports from Deno, so each chunk is named.
const chunks = [...Deno.readDirSync(draft.path)].map(({ name }) => `--include=${name}`);
for (const target of targets) {
  const output = `${COMPILED_FOLDER}/${target}/${binaryName(target)}`;
  await Deno.mkdir(`${COMPILED_FOLDER}/${target}`, { recursive: true });
  const options = ["--no-check", "--target", TARGETS[target]!, "--output", output];
  await run(Deno.execPath(), ["compile", ...runtimeFlags(), ...options, ...chunks, "main.js"], draft.path);
  console.error(`Compiled ${output}`);
}
