import { type Refusal, refuse } from "../../platform/errors.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import { count, unique } from "../../platform/text.ts";
import { describeChanges } from "../../setup/changes.ts";
import { planGlobalRemoval, type Removal, uninstallProject } from "../../setup/uninstall.ts";
import type { Handler, Result, Terminal } from "../terminal/result.ts";
import { act, actedData, actedLine, actionLine, ask } from "../terminal/setting_up.ts";

type Flags = Partial<Record<"global" | "program" | "yes" | "dryRun", boolean>>;

const incomplete = (problems: Refusal[]): Refusal | null =>
  problems.length === 0 ? null : {
    code: "OAH_UNINSTALL_INCOMPLETE",
    message: "Not everything can be removed:",
    details: unique(problems.map(({ message }) => message)),
  };

async function confirm(terminal: Terminal, plan: string[], again: string): Promise<void> {
  terminal.user.show([...plan, ""]);
  if (terminal.user.reach === "none") {
    refuse("OAH_UNINSTALL_UNCONFIRMED", "Nothing was removed, since that needs your yes.", {
      next: `${again} --yes`,
    });
  }
  if (!await ask(terminal, "Remove these?", false)) {
    refuse("OAH_SETUP_DECLINED", "Nothing was removed.", { next: again });
  }
}

const removedBy = ({ planned }: Removal) =>
  unique(planned.filter(({ action }) => action === "remove").map(({ change }) => change.path));

function linesOf(session: Session, removal: Removal, tense: "Would" | "Will" | "Did"): string[] {
  const lines = describeChanges(session, removal.planned.filter(({ problem }) => !problem), tense);
  return [
    ...removedBy(removal).length === 0 ? ["oah has nothing to remove here."] : [],
    ...lines,
    ...removal.kept,
  ];
}

async function fromProject(terminal: Terminal, { yes, dryRun }: Flags): Promise<Result> {
  const session = await openSession(terminal, { recording: false });
  const plan = await uninstallProject(session, true);
  if (dryRun) {
    const lines = linesOf(session, plan, "Would");
    return {
      data: { would_remove: removedBy(plan), kept: plan.kept },
      lines,
      refusal: incomplete(plan.problems),
    };
  }
  const isShown = !yes && removedBy(plan).length > 0;
  if (isShown) await confirm(terminal, linesOf(session, plan, "Will"), "oah uninstall");
  const done = await uninstallProject(session, false);
  return {
    data: { removed: removedBy(done), kept: done.kept },
    lines: isShown
      ? [
        `Took oah out of ${count(removedBy(done).length, "file")}.`,
        ...done.kept.filter((line) => !plan.kept.includes(line)),
      ]
      : linesOf(session, done, "Did"),
    refusal: incomplete(done.problems),
  };
}

async function fromMachine(terminal: Terminal, { yes, dryRun, program }: Flags): Promise<Result> {
  const { actions, kept } = await planGlobalRemoval(terminal);
  const plan = (tense: string) => [
    ...actions.length === 0 ? ["oah has nothing to remove on this machine."] : [],
    ...actions.map((action) => `${tense} ${action.explicit ? "ask" : "do"}: ${actionLine(action)}`),
    ...kept,
  ];
  if (dryRun || actions.length === 0) {
    return { data: { global: actions.map(({ about }) => ({ about })), kept }, lines: plan("Would") };
  }
  if (!yes) await confirm(terminal, plan("Will"), "oah uninstall --global");
  const acted = await act(
    terminal,
    actions,
    (action) => !action.explicit || program || (!yes && ask(terminal, `${actionLine(action)}?`, false)),
  );
  const isLeft = acted.some(({ result }) => result === "skipped");
  return {
    data: { global: acted.map(actedData), kept },
    lines: [...acted.map(actedLine), ...yes ? kept : []],
    refusal: incomplete(acted.flatMap(({ problem }) => problem ?? [])),
    next: isLeft ? "To remove the program too: oah uninstall --global --program" : null,
  };
}

export const uninstall: Handler<Flags> = (terminal, flags) => {
  if (flags.program && !flags.global) {
    refuse("OAH_USAGE", "--program goes with --global.", { next: "oah uninstall --global --program" });
  }
  return flags.global ? fromMachine(terminal, flags) : fromProject(terminal, flags);
};
