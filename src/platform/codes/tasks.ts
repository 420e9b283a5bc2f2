import { entry } from "./entry.ts";

// deno-fmt-ignore
export const tasks = {
  OAH_TASK_NAME_INVALID: entry(2, "The name would not work as a branch or folder.", "Use up to 64 letters, digits, dots, dashes and underscores."),
  OAH_TASK_NOT_FOUND: entry(1, "No such task is known in this repository.", "oah status"),
  OAH_TASK_AMBIGUOUS: entry(2, "Several tasks are open, and none was named.", "Add the task's name."),
  OAH_TASK_EXISTS: entry(1, "The name is in use.", "Choose another with --task."),
  OAH_TASK_CLOSED: entry(1, "The task has landed or was dropped.", 'oah run "what you want next"'),
  OAH_TASK_BUSY: entry(1, "Another oah process is working on the task.", "oah watch, or: oah cancel"),
  OAH_WORKER_REFUSED: entry(1, "A worker tried to accept, approve, waive, decide, run or land.", "Finish your edits and stop; the user does the rest."),
  OAH_NOTHING_ASKED: entry(1, "The task is not waiting for that answer.", "oah status"),
  OAH_NO_PROGRESS: entry(1, "The files change at every step, without any engine call.", "Look at the worktree, then: oah resume"),
  OAH_BUDGET_EXHAUSTED: entry(1, "The task has used up its calls, minutes or dollars.", "oah answer more, or: oah resume --max-calls N"),
  OAH_STUCK_STAGNANT: entry(1, "Four corrections in a row got no more gates met.", 'oah answer fix "what to try"'),
  OAH_STUCK_OSCILLATING: entry(1, "Corrections undo each other, also after one try at a third way.", 'oah answer fix "what to try"'),
  OAH_NO_CHANGES: entry(1, "The task has changed no file.", 'oah fix "what to do"'),
  OAH_WORKTREE_MISSING: entry(1, "The task's folder is gone.", "oah resume"),
  OAH_SETUP_FAILED: entry(69, "A `[worktree] setup` command failed.", "Correct the cause or the command, then: oah resume"),
  OAH_PLAN_INVALID: entry(1, "A plan is malformed, or its gates do not cover its conditions.", "Correct the plan file, or ask the planner again: oah resume"),
  OAH_PACKET_MISSING: entry(1, "The task has no PACKET.md.", "oah packet new TASK"),
  OAH_PACKET_EXISTS: entry(1, "The packet or ledger is there already, and was kept.", "Edit it, or choose another task name."),
  OAH_PACKET_INVALID: entry(1, "PACKET.md does not have the expected layout.", "Correct that line, then: oah packet check --allow-draft"),
  OAH_PACKET_PLACEHOLDER: entry(1, "PACKET.md still has template text.", "Fill it in, then: oah intent accept"),
  OAH_INTENT_NOT_ACCEPTED: entry(1, "The intent is a draft.", "oah intent accept"),
  OAH_INTENT_NOT_CURRENT: entry(1, "The packet differs from the one that you accepted.", "Read it, then: oah intent accept"),
  OAH_INTENT_REVISION_REQUIRED: entry(1, "An accepted intent was edited under the same revision.", "Raise its Revision, then: oah intent accept"),
  OAH_INTENT_ID_CHANGED: entry(1, "Intent-ID is not the task's name.", "Put the task's name back, then: oah packet check"),
};
