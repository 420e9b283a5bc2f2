import { refuse } from "../../platform/errors.ts";
import { describeChanges } from "../../setup/changes.ts";
import { isProject, type SetupTarget } from "../../setup/draft.ts";
import {
  refreshProject,
  updatableNames,
  type UpdateResult,
  updateStatus,
  updateTools,
} from "../../setup/update.ts";
import type { Handler, Result } from "../terminal/result.ts";
import { placeOf } from "../terminal/setting_up.ts";

function outcomeLine({ name, result, before, after, why }: UpdateResult): string {
  const versions = before === after ? before : `${before ?? "unknown"} to ${after ?? "unknown"}`;
  return `${name}: ${result}${versions ? `, ${versions}` : ""}${why ? ` (${why})` : ""}`;
}

function status(place: SetupTarget): Result {
  const { automatic, running, last } = updateStatus(place);
  return {
    data: { automatic, running, last },
    lines: [
      automatic
        ? "Tools are updated after the last lease ends."
        : "Automatic updates are off here. To turn them on: oah init --with-updates",
      ...(running ? ["An update is under way."] : []),
      ...(last
        ? [`Last update: ${last.at}`, ...last.results.map((each) => `  ${outcomeLine(each)}`)]
        : ["No update has run yet."]),
    ],
  };
}

export const update: Handler<{ dryRun?: boolean; unattended?: boolean }> = async (
  terminal,
  { dryRun, unattended },
  [word],
) => {
  if (word !== undefined && word !== "status") {
    refuse("OAH_USAGE", `oah update takes "status" or nothing, not "${word}".`, {
      next: "oah update --help",
    });
  }
  const place = await placeOf(terminal);
  if (word) return status(place);
  const refresh = () => isProject(place) && !unattended ? refreshProject(place, dryRun) : [];
  if (dryRun) {
    const [names, files] = [await updatableNames(place), await refresh()];
    return {
      data: { would_update: names, would_write: files.map(({ change }) => change.path) },
      lines: [`Would update ${names.join(", ")}`, ...describeChanges(place, files, "Would")],
    };
  }
  const { results } = await updateTools(place, unattended);
  const files = await refresh();
  const failed = results.filter(({ result }) => result === "failed").map(({ name }) => name);
  const lines = [...results.map(outcomeLine), ...describeChanges(place, files, "Did")];
  return {
    data: { results, written: files.map(({ change }) => change.path) },
    lines: lines.length > 0 ? lines : ["Nothing that oah updates is installed."],
    refusal: failed.length > 0
      ? { code: "OAH_UPDATE_FAILED", message: `Not updated: ${failed.join(", ")}.` }
      : null,
  };
};
