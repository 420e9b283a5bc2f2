import assert from "node:assert/strict";
import { findEngine } from "../../src/engines/engine.ts";
import { parseConfig } from "../../src/platform/config.ts";
import { catalogueOf } from "../../src/routing/catalogue.ts";
import { askedOf, codexListing, FIRES, installLister, LEVELS } from "../support/catalogues.ts";
import { scratch } from "../support/unit.ts";
import { put } from "../support/world.ts";

function machine(root, name) {
  const place = { root, bin: `${root}/bin` };
  const path = installLister(place, name);
  const env = { HOME: root, PATH: `${place.bin}:/usr/bin:/bin` };
  const context = { cwd: root, env, platform: Deno.build.os, signal: new AbortController().signal };
  const look = (changes) =>
    catalogueOf(context, { name, argv: [path] }, { ttlHours: 24, look: "due", ...changes });
  const cache = () =>
    `${root}/.local/share/oah/models/${[...Deno.readDirSync(`${root}/.local/share/oah/models`)][0].name}`;
  return { path, context, look, cache, asked: () => askedOf(place, name) };
}

Deno.test("Claude Code's listing gives each model once, with its aliases, efforts and price", async () => {
  using folder = scratch();
  const { models } = await machine(folder.path, "claude").look();
  assert.equal(models.length, 4);
  const heron = {
    id: "claude-heron-3",
    aliases: ["heron"],
    efforts: LEVELS,
    isDefault: true,
    isRetiring: false,
    price: 6,
  };
  assert.deepEqual(models.filter(({ isDefault }) => isDefault), [heron]);
});

Deno.test("a catalogue is kept until an upgrade, expiry or a refresh, and each change is told once", async () => {
  using folder = scratch();
  const { path, look, asked, cache } = machine(folder.path, "codex");
  const ids = ({ models }) => models.map(({ id }) => id);
  const listings = () => asked().filter((word) => word === "debug").length;
  const age = (changes) =>
    put(cache(), JSON.stringify({ ...JSON.parse(Deno.readTextFileSync(cache())), ...changes }));
  assert.deepEqual([ids(await look({ look: "kept" })), asked()], [[], []]);
  const first = await look();
  assert.deepEqual([ids(first), first.news, first.version], [FIRES, undefined, "1.0.0"]);

  const next = ["gpt-10-blaze", ...FIRES.slice(0, 2)];
  put(`${folder.path}/codex.listing`, codexListing(next));
  assert.deepEqual([ids(await look()), asked()], [FIRES, ["--version", "debug"]]);
  put(path, `${Deno.readTextFileSync(path)}# upgraded\n`);
  assert.equal(
    (await look()).news,
    "codex now lists gpt-10-blaze, and no longer lists gpt-8-flame, gpt-9-ember.",
  );
  assert.equal((await look()).news, undefined);

  age({ checkedAt: 0 });
  await look();
  assert.equal(listings(), 2, "the same version is not listed again");
  put(`${folder.path}/codex.version`, "1.1.0\n");
  age({ checkedAt: 0 });
  assert.deepEqual([(await look()).version, listings()], ["1.1.0", 3], "an upgrade behind a shim");
  age({ listedAt: Date.now() - 25 * 3_600_000 });
  await look();
  await look({ look: "anew" });
  put(cache(), "{");
  await look();
  assert.equal(listings(), 6);

  for (const text of ["<html>", '{"models":[]}', codexListing(["--yolo"])]) {
    put(`${folder.path}/codex.listing`, text);
    const broken = await look({ look: "anew" });
    assert.deepEqual(ids(broken), next);
    assert.match(broken.failure, /^its list is/);
  }
});

Deno.test("a model among a CLI's own arguments becomes its pin", () => {
  using folder = scratch();
  const { path, context } = machine(folder.path, "codex");
  for (const words of [["-m", "mine"], ["--model", "mine"], ["--model=mine"]]) {
    const config = parseConfig(`engines.codex.command = ${JSON.stringify(["codex", ...words, "--oss"])}`);
    const { argv, settings } = findEngine(config, "codex", context);
    assert.deepEqual([argv, settings.model], [[path, "--oss"], "mine"]);
  }
});
