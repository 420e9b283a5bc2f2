import assert from "node:assert/strict";
import { makeWorld, plans } from "../support/world.ts";

const CASES = {
  "the code, though the checkout has files that nothing reads": [
    "assert.equal(1, 2)",
    "notes.txt",
    /\| AssertionError[^]*^The cause looks like the code: the check ran and found faults\.$/m,
    "fix",
  ],
  "a file that the check misses aloud": [
    'fs.readFileSync("odd.bin")',
    "odd.bin",
    /^The cause looks like the worktree: your checkout has odd\.bin, which git does not track\.$/m,
    "retry",
  ],
  "a file that the check does without": [
    'const isThere = fs.existsSync("odd.bin");\nassert.equal(+isThere, 1)',
    "odd.bin",
    /^oah cannot tell the cause: .* the worktree lacks files of yours\.\n.*should bring odd\.bin\.$/m,
    null,
  ],
  "a file that the check finds by listing a folder": [
    'assert.equal(fs.readdirSync("src").length, 2)',
    "src/odd.bin",
    /^oah cannot tell the cause: [^]*should bring src\/odd\.bin\.$/m,
    null,
  ],
  "the name of the folder": [
    'assert.equal(require("path").basename(__dirname), process.argv[2])',
    "notes.txt",
    /^oah cannot tell the cause: .* may depend on the folder in which it runs\.$/m,
    null,
  ],
  "nothing": [
    "process.exit(1)",
    "notes.txt",
    /^oah cannot tell from this whether the cause is the worktree or the code\.$/m,
    null,
  ],
};

for (const [cause, [code, ignored, wording, recommended]] of Object.entries(CASES)) {
  Deno.test(`what oah says and recommends where a red base points to ${cause}`, async () => {
    await using world = makeWorld({
      files: {
        ".gitignore": "odd.bin\nnotes.txt\n",
        "check.js": `const assert = require("assert"), fs = require("fs");\n${code};\n`,
      },
      standing: 'node check.js "$(cat "$WORLD/name")"',
    }).script({ plan: [plans()] });
    world.write(ignored, "1\n");
    world.write("../name", world.repo.split("/").at(-1));
    const { json } = (await world.run("--json")).refused("OAH_BASE_RED");
    assert.match(json.details.join("\n"), wording);
    assert.equal(json.recommended, recommended);
  });
}
