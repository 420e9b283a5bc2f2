import assert from "node:assert/strict";
import { usersDecision } from "../../src/guard/users_only.ts";

Deno.test("writing a workflow and approving a gap's check are the user's; looking is anyone's", () => {
  const isUsers = (line) => usersDecision({ program: "oah", args: line.split(" ") }) !== null;
  const users = ["ci init", "ci init --yes --dry-run=false", "gap add broke --yes"];
  const anyones = ["ci init --dry-run", "ci check", "gap add broke", "gap list", "policy explain"];
  assert.deepEqual([...users, ...anyones].filter(isUsers), users);
});
