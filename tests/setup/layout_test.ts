import assert from "node:assert/strict";
import * as fc from "fast-check";
import skill from "../../skills/oah/SKILL.md" with { type: "text" };
import { editPart } from "../../src/platform/settings_edit/edit.ts";
import { USUAL_LAYOUT, wordingOf } from "../../src/platform/settings_edit/part.ts";
import { layoutOf, proseLayoutOf } from "../../src/setup/layout.ts";
import { layOut } from "../../src/setup/prose.ts";
import { parseSkill } from "../../src/skills/skill.ts";
import { forAll, scratch } from "../support/unit.ts";
import { writeAll } from "./support.ts";

Deno.test("each formatter's settings are read as data, as people save them", () => {
  const cases = [
    [{}, null, 80],
    [
      { ".editorconfig": "\ufeff[*]\r\nindent_size = 4\r\n[*.{json,yml}]\r\nIndent_Style = Tab\r\n" },
      "\t",
      80,
    ],
    [
      { ".editorconfig": "[*]\nindent_style=tab\n", ".prettierrc": "useTabs: false\ntabWidth: 3\n" },
      "   ",
      80,
    ],
    [{ "package.json": '{"prettier": {"proseWrap": "always", "printWidth": 100}}' }, null, 80],
    [
      { ".prettierrc.json": '{"overrides": [{"files": "*.json", "options": {"useTabs": true}}]}' },
      "\t",
      80,
    ],
    [{ ".prettierrc.cjs": "// tabWidth: 8\nmodule.exports = { tabWidth: 4, printWidth: 120 };" }, null, 80],
    [{ "biome.json": '{"extends": ["shared"]}' }, null, 80],
    [{ "deno.json": '{"fmt": {"proseWrap": "never"}}' }, "  ", Infinity],
    [{ "package.json": '{"devDependencies": {"@biomejs/biome": "2"}}' }, "\t", 80],
    [{ "biome.jsonc": '{ // ours\n"json": {"formatter": {"indentStyle": "space"}}, }' }, "  ", 80],
    [{ "dprint.json": '{"json": {"useTabs": true}}' }, "\t", 80],
    [{ "deno.json": '{"fmt": {"lineWidth": 110}}' }, "  ", 110],
    [{ ".prettierrc": "{{{", "biome.json": "[", ".editorconfig": "[" }, "\t", 80],
  ];
  for (const [files, indent, width] of cases) {
    using folder = scratch();
    writeAll(folder.path, files);
    const found = [layoutOf(folder.path, ".mcp.json").indent, proseLayoutOf(folder.path, "AGENTS.md").width];
    assert.deepEqual(found, [indent, width], JSON.stringify(files));
  }
});

Deno.test("in any layout a skill keeps its words, and is known by them", async () => {
  const descriptionOf = async (text) => (await parseSkill({ name: "oah", text }, "f")).description;
  const layouts = fc.record({
    width: fc.oneof(fc.integer({ min: 20, max: 200 }), fc.constant(Infinity)),
    bullet: fc.constantFrom("- ", "* "),
    keptFrom: fc.constantFrom("prettier", "dprint", null),
    isSpaced: fc.boolean(),
  });
  await forAll(50, layouts, async (layout) => {
    const text = layOut(skill, layout);
    assert.equal(wordingOf(text, "f.md"), wordingOf(skill, "f.md"));
    assert.equal(await descriptionOf(text), await descriptionOf(skill));
  });
  assert.notEqual(wordingOf(skill.replace("Never push", "Push"), "f.md"), wordingOf(skill, "f.md"));
});

Deno.test("an entry goes into JSON and TOML as a formatter would print it", () => {
  const put = (text, name, layout = {}, value = { args: ["mcp"] }) =>
    editPart(text, { kind: "entry", at: ["s", "oah"], value, layout: { ...USUAL_LAYOUT, ...layout } }, name)
      .put();
  assert.equal(put(null, "f.json"), '{ "s": { "oah": { "args": ["mcp"] } } }\n');
  const open = '{\n\t"s": {\n\t\t"oah": {\n\t\t\t"args": ["mcp"]\n\t\t}\n\t}\n}\n';
  assert.equal(put(null, "f.json", { indent: "\t" }), open);
  assert.equal(put('{ "s": {} }\n', "f.json", { indent: "\t" }), open);
  assert.equal(put('{ "n": 1.0 }\n', "f.json"), '{ "n": 1.0, "s": { "oah": { "args": ["mcp"] } } }\n');
  assert.match(put('{ "n": 1.0 }\n', "f.json", { width: 30 }), /^\{\n {2}"n": 1\.0,\n {2}"s": \{\n/);
  assert.equal(
    put(null, "f.toml", { width: 20 }, ["first", "second"]),
    '[s]\noah = [\n  "first",\n  "second",\n]\n',
  );
});
