// Every answer schema of the product, found by reading the source, so that a new one cannot be left out.
// Run as a program, it prints each with the command line that oah gives either engine for it.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { answerSchema } from "../../src/engines/answer.ts";
import { adapterFor } from "../../src/engines/engine.ts";
import { BUILT_IN_ENGINES, engineSettings, parseConfig } from "../../src/platform/config.ts";

const SRC = join(import.meta.dirname, "../../src");

export async function answerSchemas() {
  const sources = readdirSync(SRC, { recursive: true }).filter((path) => path.endsWith(".ts"))
    .map((path) => ({ path: join(SRC, path), text: Deno.readTextFileSync(join(SRC, path)) }));
  const schemas = {};
  for (const { path, text } of sources) {
    for (const [use, name] of text.matchAll(/(?<!function )\banswerSchema\(\s*([^),]*)/g)) {
      const homes = sources.filter((each) => each.text.includes(`export const ${name} =`));
      assert.equal(homes.length, 1, `${path}: ${use}) must name a schema that one module exports`);
      schemas[name] = answerSchema((await import(pathToFileURL(homes[0].path).href))[name]);
    }
  }
  return schemas;
}

if (import.meta.main) {
  const [cwd, folder] = Deno.args;
  const launches = Object.entries(await answerSchemas()).flatMap(([name, schema]) => {
    const [text, file] = [JSON.stringify(schema), join(folder, `${name}.json`)];
    Deno.writeTextFileSync(file, text);
    return BUILT_IN_ENGINES.map(async (engine) => {
      const settings = engineSettings(parseConfig(null), engine);
      const launch = { settings, cwd, access: "read", schema: { text, file }, readable: null, maxUsd: 1 };
      const rest = {
        host: { env: {} },
        ask: () => ({ stdout: "[]" }),
        writes: [],
        unknownSettings: [],
        commandMs: 1000,
      };
      return { name, schema, engine, args: await adapterFor(engine).args({ ...launch, ...rest }) };
    });
  });
  console.log(JSON.stringify(await Promise.all(launches)));
}
