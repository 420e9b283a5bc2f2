import type { DriveOptions } from "../../app/drive.ts";
import { fixFindings, fixTask } from "../../app/fix.ts";
import type { FromPullFlags } from "../../app/fix_from_pr.ts";
import type { Tier } from "../../platform/config.ts";
import { refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import type { Handler } from "../terminal/result.ts";
import { splitTask, type TaskFlag } from "../terminal/tasks.ts";

interface FixFlags extends TaskFlag, DriveOptions, FromPullFlags {
  fromPr?: boolean;
  finding?: string[];
  engine?: string;
  tier?: Tier;
  timeoutSeconds?: number;
}

export const fix: Handler<FixFlags> = async (terminal, flags, args) => {
  const { fromPr, finding, engine, tier, timeoutSeconds } = flags;
  const [task, text] = splitTask(await openSession(terminal), flags, args, 1);
  if (fromPr ? text !== undefined : flags.yes || flags.wait) {
    refuse("OAH_USAGE", "--from-pr takes no text, and --yes and --wait go only with it.", {
      next: "oah fix --help",
    });
  }
  if ((text !== undefined || fromPr) && (engine ?? finding ?? tier ?? timeoutSeconds)) {
    refuse(
      "OAH_USAGE",
      "--engine, --finding, --tier and --timeout-seconds are for one correction, without text or --from-pr.",
    );
  }
  if (fromPr) return await (await import("../../app/fix_from_pr.ts")).fixFromPull(terminal.user, task, flags);
  return text === undefined
    ? await fixFindings(task, finding ?? [], { engine, tier, timeoutSeconds }, flags)
    : await fixTask(terminal.user, task, text, flags);
};
