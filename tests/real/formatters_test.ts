import assert from "node:assert/strict";
import { join } from "node:path";
import { assertReady, SMOOTH } from "../support/first_day.ts";
import { engineStandIn } from "../support/setting_up.ts";
import { makeWorld } from "../support/world.ts";
import { DPRINT_PLUGINS, FORMATTERS } from "./formatter_tools.ts";

const { prettier, oldPrettier, biome, dprint, markdownlint } = FORMATTERS;
const PRETTIER = `${prettier} --write .`;
const BIOME = `${biome} format --write .`;
const DPRINT = `${dprint} fmt --plugins ${DPRINT_PLUGINS.join(" ")}`;
const DENO = `${Deno.execPath()} fmt --quiet`;
const LINT = `${markdownlint} '**/*.md'`;

const OWN = {
  "AGENTS.md": "# Ours\n\n- Be brief.\n",
  "CLAUDE.md": "# Claude\n\nBe kind.\n",
  ".mcp.json": '{ "mcpServers": { "db": { "command": "db" } } }\n',
  ".codex/config.toml": 'model = "mine"\n',
};
const manifest = (more) => JSON.stringify({ scripts: { test: "node --test '*_test.js'" }, ...more });

const PROJECTS = {
  "no settings": [{}, [PRETTIER, DENO, DPRINT, LINT]],
  "files of the user's own": [OWN, [PRETTIER, DENO, DPRINT, LINT]],
  "an empty list of servers": [{ ".mcp.json": '{ "mcpServers": {} }\n' }, [PRETTIER, DENO]],
  "lists with stars": [{ "AGENTS.md": "# Ours\n\n* Be brief.\n" }, [LINT]],
  "Biome's defaults": [{ "biome.json": "{}" }, [BIOME]],
  "Biome with spaces and front matter": [{
    ...OWN,
    "biome.json": JSON.stringify({
      formatter: { indentStyle: "space", indentWidth: 4, lineWidth: 60 },
      markdown: { parser: { frontmatter: true } },
    }),
  }, [BIOME]],
  "an .editorconfig": [{
    ".editorconfig": "[*]\nindent_style = tab\nend_of_line = crlf\n[*.{md,yml}]\nindent_style = space\n",
  }, [PRETTIER]],
  "an .editorconfig with wide indents, and Prettier only in a script": [{
    ".editorconfig": "[*]\nindent_style = space\nindent_size = 4\n",
    "package.json": JSON.stringify({ scripts: { lint: "prettier --check ." } }),
  }, [PRETTIER]],
  "Prettier wrapping prose": [{
    ".prettierrc": "proseWrap: always\nprintWidth: 100\ntabWidth: 4\nbracketSpacing: false\n",
  }, [PRETTIER]],
  "Prettier's script, never wrapping": [{
    "prettier.config.mjs": "export default { proseWrap: 'never', useTabs: true };\n",
  }, [PRETTIER]],
  "Prettier's script, with overrides": [{
    "prettier.config.mjs": `export default { overrides: [
      { files: "*.md", options: { proseWrap: "always", printWidth: 50, tabWidth: 4, singleQuote: true } },
      { files: "*.json", options: { useTabs: true, bracketSpacing: false } },
    ] };`,
  }, [PRETTIER, LINT]],
  "Prettier's script, which computes its settings": [{
    ...OWN,
    ".prettierrc.cjs":
      'module.exports = { proseWrap: ["always"][0], printWidth: 4 * 10, endOfLine: "cr" + "lf" };',
  }, [PRETTIER]],
  "Prettier's shared settings": [{
    ".prettierrc": '"./shared.json"',
    "shared.json": '{"proseWrap": "never", "bracketSpacing": false}',
  }, [PRETTIER]],
  "Biome's shared settings": [{
    "biome.json": '{"extends": ["./shared.json"]}',
    "shared.json": '{"formatter": {"indentStyle": "space"}}',
  }, [BIOME]],
  "dprint's shared settings": [{
    "dprint.json": '{"extends": "./shared.json"}',
    "shared.json": '{"markdown": {"textWrap": "always", "lineWidth": 50}}',
  }, [DPRINT]],
  "Prettier 2 with four spaces": [{
    "package.json": manifest({ prettier: { tabWidth: 4 }, devDependencies: { prettier: "^2.8.0" } }),
  }, [`${oldPrettier} --write .`]],
  "deno fmt with its own width": [{ "deno.json": '{"fmt": {"lineWidth": 110, "useTabs": true}}' }, [DENO]],
  "dprint wrapping prose": [{
    "dprint.json": '{"indentWidth": 4, "markdown": {"textWrap": "always", "lineWidth": 90}}',
  }, [DPRINT]],
};

function formattedProject(files, commands) {
  const world = makeWorld({ config: null, files: { "package.json": manifest(), ...files } });
  for (const name of ["claude", "codex"]) engineStandIn(world, name);
  world.sh(`${commands[0]} && git add -A && git commit -q --amend --no-edit`);
  return world;
}

for (const [name, [files, commands]] of Object.entries(PROJECTS)) {
  Deno.test(`the real formatters find nothing to change after init --yes: ${name}`, async () => {
    await using world = formattedProject(files, commands);
    (await world.oah("init", "--yes", "--with-skills", "--with-agents")).ok();
    for (const language of ["en", "ko"]) {
      (await world.oah("rules", "sync", "--lang", language)).ok();
      world.sh("git add -Af");
      for (const command of commands) {
        assert.equal(world.sh(`${command} >/dev/null && git diff`), "", command);
      }
    }
  });
}

Deno.test("the trial has the real Prettier lay out oah's files, and oah still knows them as its own", async () => {
  const scripts = { "format:check": "prettier --check ." };
  await using world = makeWorld({
    config: null,
    files: {
      "package.json": `${JSON.stringify({ scripts }, null, 2)}\n`,
      // oah reads no settings in the folders below the top.
      "docs/.prettierrc": "endOfLine: crlf\n",
      "AGENTS.md": "# Ours\n",
    },
  });
  Deno.symlinkSync(prettier, join(world.bin, "prettier"));
  for (const name of ["claude", "codex"]) engineStandIn(world, name);
  world.sh("prettier --write . && git commit -qa --amend --no-edit");

  const { trial } = (await world.oah("init", "--yes", "--try", "--json")).ok().json;
  assert.ok(trial.formatted.includes("docs/wiki/index.md"), JSON.stringify(trial));
  assert.deepEqual(trial.tried.filter(({ command }) => /format/.test(command)).map(({ ok }) => ok), [true]);
  world.sh("prettier --check $(git ls-files -mo --exclude-standard | grep -E 'md$|json$')");

  assert.doesNotMatch((await world.oah("doctor")).ok().stdout, /outdated|your own/);
  assert.deepEqual((await world.oah("init", "--yes", "--json")).ok().json.written, []);
  assert.deepEqual((await world.oah("update", "--dry-run", "--json")).ok().json.would_write, []);
  (await world.oah("uninstall", "--yes")).ok();
  assert.equal(world.sh("git status --porcelain"), "?? docs/wiki/");
});

for (const flags of [[], ["--try"]]) {
  Deno.test(`after init --yes ${flags}, the real Prettier's gate is green for the first task`, async () => {
    const scripts = { "format:check": "prettier --check ." };
    const settings = "{ proseWrap: ['always'][0], printWidth: 6 * 10, bracketSpacing: !1 }";
    await using world = makeWorld({
      config: null,
      files: {
        ...OWN,
        "package.json": JSON.stringify({ scripts }),
        ".prettierrc.cjs": `module.exports = ${settings};`,
      },
    }).script(SMOOTH);
    Deno.symlinkSync(prettier, join(world.bin, "prettier"));
    world.sh("prettier --write . && git commit -qam Format && git push -q");
    world.write(".oah/config.toml", world.config());
    (await world.oah("init", "--yes", ...flags)).ok();
    assert.match(world.read(".oah/GATES.md"), /format:check/);
    assertReady(await world.run());
  });
}
