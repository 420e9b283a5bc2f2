import { chooseTask, NEEDS } from "../../app/choose_task.ts";
import type { DriveOptions } from "../../app/drive.ts";
import { fixFindings, fixTask } from "../../app/fix.ts";
import type { FromPullFlags } from "../../app/fix_from_pr.ts";
import { advise, oah } from "../../platform/advice.ts";
import type { Tier } from "../../platform/config.ts";
import { refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { openTaskNames, startingWith } from "../../task/task.ts";
import type { Handler } from "../terminal/result.ts";
import { splitName, type TaskFlag } from "../terminal/tasks.ts";

interface FixFlags extends TaskFlag, DriveOptions, FromPullFlags {
  fromPr?: boolean;
  finding?: string[];
  engine?: string;
  tier?: Tier;
  timeoutSeconds?: number;
}

export const fix: Handler<FixFlags> = async (terminal, flags, args) => {
  const { fromPr, finding, engine, tier, timeoutSeconds } = flags;
  const session = await openSession(terminal);
  const isOneCorrection = (engine ?? finding ?? tier ?? timeoutSeconds) !== undefined;
  const split = splitName(session, flags, args, 1);
  const [begun] = split[0] === undefined ? startingWith(openTaskNames(session), args[0] ?? "") : [];
  if (begun && !fromPr && !isOneCorrection) {
    refuse("OAH_TASK_AMBIGUOUS", `"${args[0]}" could be the start of ${begun}, or what should change.`, {
      next: advise(
        oah`fix --task ${args[0]}`.noting("corrects that task's open findings"),
        oah`fix ${begun} "what should change"`,
      ),
    });
  }
  const [name, text] = begun ? args : split;
  if (fromPr ? text !== undefined : flags.yes || flags.wait) {
    refuse("OAH_USAGE", "--from-pr takes no text, and --yes and --wait go only with it.", {
      next: "oah fix --help",
    });
  }
  if ((text !== undefined || fromPr) && isOneCorrection) {
    refuse(
      "OAH_USAGE",
      "--engine, --finding, --tier and --timeout-seconds are for one correction, without text or --from-pr.",
    );
  }
  const task = await chooseTask(terminal.user, session, name, { ...NEEDS.fix, harm: flags.yes && "push" });
  if (fromPr) return await (await import("../../app/fix_from_pr.ts")).fixFromPull(terminal.user, task, flags);
  return text === undefined
    ? await fixFindings(task, finding ?? [], { engine, tier, timeoutSeconds }, flags)
    : await fixTask(terminal.user, task, text, flags);
};
