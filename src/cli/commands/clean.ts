import { clean, finishDeleting } from "../../app/clean.ts";
import type { Item } from "../../app/clean/sweep.ts";
import { type Refusal, refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { count } from "../../platform/text.ts";
import type { Handler } from "../terminal/result.ts";

const LOG_DAYS = 14;

/** Not an `amount`, since 0 is a fair wish here. */
function parseDays(input: string | undefined): number {
  if (input === undefined) return LOG_DAYS;
  return /^\d+(\.\d+)?$/.test(input)
    ? Number(input)
    : refuse("OAH_USAGE", `--log-days needs a number from 0 up, not "${input}".`, {
      next: "oah clean --help",
    });
}

const itemLine = ({ kind, path }: Item): string => `  ${kind.padEnd(8)}  ${path}`;

interface CleanFlags {
  dryRun?: boolean;
  logDays?: string;
  setAside?: boolean;
  /** oah starts this itself, in the background. */
  remains?: boolean;
}

export const cleanUp: Handler<CleanFlags> = async (terminal, flags) => {
  if (flags.remains && !flags.dryRun) return await finishDeleting(await openSession(terminal));
  const options = {
    dryRun: flags.dryRun ?? false,
    logDays: parseDays(flags.logDays),
    setAside: flags.setAside ?? false,
  };
  const { removed, kept, failures, dryRun } = await clean(await openSession(terminal), options);
  const refusal: Refusal | null = failures === 0
    ? null
    : { code: "OAH_IO_FAILED", message: `${count(failures, "item")} could not be removed.` };
  return {
    data: { dry_run: dryRun, removed, kept },
    lines: [
      removed.length === 0 ? "Nothing to remove." : dryRun ? "Would remove:" : "Removed:",
      ...removed.map(itemLine),
      ...(kept.length > 0 ? [dryRun ? "Would keep:" : "Kept:"] : []),
      ...kept.flatMap((item) => [itemLine(item), `${"".padEnd(14)}${item.why}`]),
    ],
    refusal,
  };
};
