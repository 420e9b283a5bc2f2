import { keepsThenRemoves } from "../support/cleaning.ts";

Deno.test("clean removes a landed worktree only when nothing would be lost, and never through a link", (t) =>
  keepsThenRemoves(t, /untracked|later commit|edited copy|further up/));
