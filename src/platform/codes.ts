import { agents } from "./codes/agents.ts";
import { editing } from "./codes/editing.ts";
import { engines } from "./codes/engines.ts";
import { type CodeEntry, ENTRIES } from "./codes/entry.ts";
import { factory } from "./codes/factory.ts";
import { gates } from "./codes/gates.ts";
import { git } from "./codes/git.ts";
import { hooks } from "./codes/hooks.ts";
import { impact } from "./codes/impact.ts";
import { installing } from "./codes/installing.ts";
import { landing } from "./codes/landing.ts";
import { learning } from "./codes/learning.ts";
import { leases } from "./codes/leases.ts";
import { machine } from "./codes/machine.ts";
import { models } from "./codes/models.ts";
import { notices } from "./codes/notices.ts";
import { policy } from "./codes/policy.ts";
import { pulls } from "./codes/pulls.ts";
import { receipts } from "./codes/receipts.ts";
import { review } from "./codes/review.ts";
import { setup } from "./codes/setup.ts";
import { tasks } from "./codes/tasks.ts";
import { wiki } from "./codes/wiki.ts";
import { workers } from "./codes/workers.ts";

/** Every code that oah prints, apart from the modes' own. Messages fall back on these remedies, and docs/troubleshooting.md lists them. */
export const CODE_GROUPS = {
  "Commands and the machine": machine,
  "git": git,
  "Tasks and intent": tasks,
  "Leases and scope": leases,
  "Engines": engines,
  "Workers": workers,
  "Gates": gates,
  "Review": review,
  "Landing": landing,
  "Policy and CI": policy,
  "Receipts": receipts,
  "Pull requests": pulls,
  "Remediation and the factory": factory,
  "Installing": installing,
  "Set-up": setup,
  "Inside an AI": agents,
  "Hooks": hooks,
  "Editing": editing,
  "Impact map": impact,
  "Wiki": wiki,
  "Skills and lessons": learning,
  "Models": models,
  "Results and notices": notices,
} satisfies Record<string, Record<string, CodeEntry>>;

type KeysOfEach<Group> = Group extends unknown ? keyof Group : never;
/** Each mode adds the names of its own codes here. */
// deno-lint-ignore no-empty-interface
export interface ModeCodes {}
export type Code = KeysOfEach<typeof CODE_GROUPS[keyof typeof CODE_GROUPS]> | ModeCodes[keyof ModeCodes];

/** With the modes' codes, once those are in use. */
export const CODES: Record<Code, CodeEntry> = Object.assign(ENTRIES, ...Object.values(CODE_GROUPS));
