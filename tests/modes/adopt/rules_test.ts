import assert from "node:assert/strict";
import { isEnvFile } from "../../../src/modes/adopt/checkout.ts";
import { scopeCovering } from "../../../src/modes/adopt/plan.ts";

Deno.test("a file of local variables is told from its samples and from code", () => {
  const local = [".env", "api/.env.local", ".env.production", "prod.env", ".envrc"];
  const shared = [".env.example", "api/.env.local.sample", "example.env", "src/env.ts", ".environment"];
  assert.deepEqual([...local, ...shared].filter(isEnvFile), local);
});

Deno.test("a scope gains the files that it misses, or their folders, but never oah's own", async () => {
  assert.deepEqual(await scopeCovering(["src"], ["src/a", "docs/b", ".oah/GATES.md"]), ["src", "docs/b"]);
  assert.deepEqual(await scopeCovering(["src"], ["docs/why?.md", "repo"]), ["src", "docs", "repo"]);
  const many = Array.from({ length: 50 }, (_, n) => `lib/part/${n}/index.js`);
  assert.deepEqual(await scopeCovering(["src"], [...many, "top.txt"]), ["src", "lib/part", "top.txt"]);
});
