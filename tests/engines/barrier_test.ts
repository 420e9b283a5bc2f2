import * as fc from "fast-check";
import assert from "node:assert/strict";
import { isOpenAt, simplify } from "../../src/engines/barrier/rules.ts";
import { sandboxArgs } from "../../src/engines/barrier/system.ts";
import { inheritable } from "../../src/engines/containment.ts";
import { foldersOf, withoutOthersKeys } from "../../src/engines/keys.ts";
import { parseConfig } from "../../src/platform/config.ts";

const path = fc.array(fc.constantFrom("a", "ab", "b"), { minLength: 1, maxLength: 4 })
  .map((names) => `/${names.join("/")}`);

Deno.test("simplified rules let the closest folder decide, and each of them changes something", () => {
  const rules = fc.array(fc.record({ path, isOpen: fc.boolean() }), { maxLength: 12 });
  fc.assert(
    fc.property(rules, path, (given, asked) => {
      let expected;
      for (let folder = asked; folder && expected === undefined; folder = folder.replace(/\/\w+$/, "")) {
        expected = given.findLast((rule) => rule.path === folder)?.isOpen;
      }
      const simple = simplify(given);
      assert.equal(isOpenAt(simple, asked), expected ?? false);
      simple.forEach((rule, n) => assert.notEqual(isOpenAt(simple.slice(0, n), rule.path), rule.isOpen));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

Deno.test("Seatbelt gets the rules in their order, and no path inside its profile", () => {
  const odd = '/w/a") (allow default) ("';
  const args = sandboxArgs("darwin", [{ path: "/w", isOpen: true }, { path: odd, isOpen: false }]);
  assert.deepEqual(args.slice(2), ["-D", "P0=/w", "-D", `P1=${odd}`, "--"]);
  assert.match(
    args[1],
    /\(deny file-write\*\)[^]*\(allow file-write\* \(subpath \(param "P0"\)\)\)\n\(deny file-write\* \(subpath \(param "P1"\)\)\)$/,
  );
});

Deno.test("an engine keeps its own keys and loses the others'", () => {
  const names = [
    "ANTHROPIC_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "OPENAI_API_KEY",
    "GEMINI_API_KEY",
    "STRIPE_KEY",
  ];
  const env = { ...Object.fromEntries(names.map((name) => [name, "dummy"])), HOME: "/nobody" };
  const kept = (toml, engine) =>
    Object.keys(withoutOthersKeys(env, parseConfig(toml), engine)).slice(0, -1).map((name) =>
      name.split("_")[0]
    )
      .join(" ");
  const third = (command) => `stages.review = "mine"\nengines.mine.command = ${JSON.stringify(command)}\n`;
  assert.equal(kept("", "claude"), "ANTHROPIC CLAUDE GEMINI STRIPE");
  assert.equal(kept("", "codex"), "OPENAI GEMINI STRIPE");
  assert.equal(
    kept('gates.input_env = ["OPENAI_API_KEY"]', "claude"),
    "ANTHROPIC CLAUDE OPENAI GEMINI STRIPE",
  );
  assert.equal(kept(third(["gemini"]), "mine"), "GEMINI STRIPE");
  assert.equal(kept(third(["gemini"]), "codex"), "OPENAI STRIPE");
  assert.equal(kept(third(["sh", "tools/ask-codex.sh"]), "mine"), "OPENAI GEMINI STRIPE");
  assert.equal(kept(`stages.correction = "claude"\n${third(["aider"])}`, "mine"), "OPENAI GEMINI STRIPE");
  const only = ["plan", "initial", "correction"].map((stage) => `stages.${stage} = "mine"\n`).join("");
  assert.equal(kept(only + third(["./agent.sh"]), "mine"), "ANTHROPIC CLAUDE OPENAI GEMINI STRIPE");
});

Deno.test("a command engine's folders go by its name and program, and never open the home's general ones", () => {
  const folders = (name, ...command) =>
    foldersOf(
      { env: { HOME: "/h" }, platform: "linux" },
      parseConfig(`engines.${name}.command = ${JSON.stringify(command)}`),
      name,
    );
  assert.ok(folders("third", "/opt/bin/gemini", "-p").includes("/h/.gemini"));
  assert.ok(folders("opencode", "sh", "run.sh").includes("/h/.local/share/opencode"));
  assert.deepEqual(folders("local", "ssh", "box", "config"), []);
});

Deno.test("a token under oah's name signs Claude Code in, unless its own is there", () => {
  assert.deepEqual(inheritable({ OAH_CLAUDE_TOKEN: "a", CLAUDECODE: "1" }), { CLAUDE_CODE_OAUTH_TOKEN: "a" });
  assert.deepEqual(inheritable({ OAH_CLAUDE_TOKEN: "a", CLAUDE_CODE_OAUTH_TOKEN: "b" }), {
    CLAUDE_CODE_OAUTH_TOKEN: "b",
  });
});
