import { resolve } from "pathe";
import { type Order, recordEvidence, verifyEvidence } from "../../app/evidence.ts";
import { refuse } from "../../platform/errors.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import { posixWord } from "../../platform/shell_words.ts";
import { findTask, openTaskNames } from "../../task/task.ts";
import type { Handler } from "../terminal/result.ts";
import { type TaskFlag, taskName } from "../terminal/tasks.ts";

type Flags = TaskFlag & { here?: boolean; base?: string; flow?: string[] };

function orderOf(session: Session, { task, here, base, flow: flows }: Flags): Order {
  if (task !== undefined && (here || base !== undefined)) {
    refuse("OAH_USAGE", "--here and --base are for a checkout that has no task.");
  }
  const isCheckout = task === undefined &&
    (here || base !== undefined || openTaskNames(session).length === 0);
  return { task: isCheckout ? null : findTask(session, task), base, flows };
}

export const record: Handler<Flags> = async (terminal, flags, args) => {
  const { argv, cwd } = terminal;
  const words = argv.includes("--") ? argv.slice(argv.indexOf("--") + 1) : null;
  if (words ? words.length === 0 || words.length !== args.length : args.length > 1) {
    refuse("OAH_USAGE", "Give either one report, or a command after --.", {
      next: "oah evidence record -- npx playwright test --reporter=json",
    });
  }
  const session = await openSession(terminal);
  return await recordEvidence(session, {
    ...orderOf(session, flags),
    // One word is a line for the shell, as a gate's check is.
    command: words?.length === 1 ? words[0] : words?.map(posixWord).join(" "),
    report: words || args[0] === undefined ? undefined : resolve(cwd, args[0]),
  });
};

export const verify: Handler<Flags> = async (terminal, flags, args) => {
  const session = await openSession(terminal);
  return await verifyEvidence(session, orderOf(session, { ...flags, task: taskName(flags, args) }));
};
