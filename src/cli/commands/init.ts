import { checked, insist, type Refusal, refuse } from "../../platform/errors.ts";
import { CONFIG_FILE } from "../../platform/paths.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import { nextOf } from "../../platform/result.ts";
import { count, unique } from "../../platform/text.ts";
import type { Answers } from "../../setup/answers.ts";
import { describeChanges, type Planned } from "../../setup/changes.ts";
import {
  applyInit,
  checkEngines,
  commitInitFiles,
  type InitPlan,
  type InitWish,
  leftToDo,
  mapProject,
  type Obstacle,
  openQuestions,
  planInit,
  uncommittedInitFiles,
} from "../../setup/init.ts";
import { refuseIfShared } from "../../setup/private.ts";
import type { RulesLanguage } from "../../setup/rules.ts";
import { type Option, OPTIONS, STEPS } from "../../setup/steps.ts";
import { commandsIn, type Trial, trialOnOffer, tryProject } from "../../setup/trial.ts";
import type { Handler, Terminal } from "../terminal/result.ts";
import { act, actedData, actedLine, actionLine, ask, findingLines } from "../terminal/setting_up.ts";
import {
  learntLines,
  TRIAL_STOPPED,
  trialData,
  trialLines,
  trialRefusal,
  watcherAt,
} from "../terminal/trial.ts";

type Flags =
  & Partial<
    Record<
      "yes" | "dryRun" | "force" | "commit" | "try" | "private" | `with${"" | "out"}${Capitalize<Option>}`,
      boolean
    >
  >
  & { lang?: RulesLanguage };

function namedIn(flags: Flags): Answers {
  return Object.fromEntries(OPTIONS.flatMap((option) => {
    const name = option[0]!.toUpperCase() + option.slice(1) as Capitalize<Option>;
    const [on, off] = [flags[`with${name}`], flags[`without${name}`]];
    if (on && off) {
      refuse("OAH_USAGE", `--with-${option} and --without-${option} exclude each other.`, {
        next: "oah init --help",
      });
    }
    return on || off ? [[option, Boolean(on)]] : [];
  }));
}

const pathsOf = (planned: Planned[], ...actions: Planned["action"][]) =>
  unique(planned.filter(({ action }) => actions.includes(action)).map(({ change }) => change.path));

/** Files that are in place are counted, not listed, so that the news stands out. */
function fileLines(session: Session, planned: Planned[], tense: "Would" | "Will" | "Did"): string[] {
  const news = planned.filter(({ action, state }) => action !== "keep" || state === "edited");
  const settled = new Set(pathsOf(planned, "keep")).difference(
    new Set(news.map(({ change }) => change.path)),
  );
  return [
    ...describeChanges(session, news, tense),
    ...(settled.size > 0
      ? [`Kept ${count(settled.size, "file")} that ${settled.size > 1 ? "are" : "is"} in place`]
      : []),
  ];
}

const obstacleLines = (obstacles: Obstacle[]) =>
  unique(obstacles.flatMap(({ option, problem }) => [
    `${option ?? "init"}: ${problem.message}`,
    ...(problem.details ?? []).map((line) => `  ${line}`),
    `  ${nextOf({ refusal: problem })}`,
  ]));

const incomplete = (obstacles: Obstacle[]): Refusal | null =>
  obstacles.length === 0 ? null : {
    code: "OAH_INIT_INCOMPLETE",
    message: "Not everything can be set up:",
    details: obstacleLines(obstacles),
  };

/** The yes to the plan covers what a usual option needs, such as Codex's hooks in the main checkout. */
const isAskedAlone = ({ option }: { option: Option }): boolean => !STEPS[option].byDefault;

const planLines = (session: Session, plan: InitPlan, tense: "Would" | "Will") => [
  ...learntLines(plan.learnt),
  ...fileLines(session, [...plan.removals, ...plan.writes], tense),
  ...plan.actions.map((action) => `${tense} ${isAskedAlone(action) ? "ask" : "do"}: ${actionLine(action)}`),
  ...plan.remarks,
];

async function askOptions({ signal }: Terminal, options: Option[]): Promise<Answers> {
  if (options.length === 0) return {};
  const { askSome } = await import("../terminal/prompts.ts");
  const chosen = await askSome(
    signal,
    "What shall oah add? Enter takes what is ticked, which suits most projects.",
    options.map((value) => ({ value, label: `${value}: ${STEPS[value].offer}` })),
    options.filter((option) => STEPS[option].byDefault),
  );
  return Object.fromEntries(options.map((option) => [option, chosen.includes(option)]));
}

/** One question covers the plan and the trial. Returns whether the trial is wanted. */
async function askToGoAhead(terminal: Terminal, offersTrial: boolean): Promise<boolean> {
  const { askKey } = await import("../terminal/prompts.ts");
  const key = offersTrial
    ? await askKey(terminal.signal, "Go ahead?", [
      {
        value: "y",
        label: "yes, and try the set-up and the checks once in a scratch worktree, which approves them",
      },
      { value: "w", label: "write the files, and run none of the project's code" },
      { value: "n", label: "no" },
    ])
    : await ask(terminal, "Go ahead?", true)
    ? "w"
    : "n";
  if (key === "n") refuse("OAH_SETUP_DECLINED", "Nothing was written.", { next: "oah init" });
  return key === "y";
}

async function runTrial(
  terminal: Terminal,
  isAsking: boolean,
): Promise<{ trial: Trial | null; lines: string[]; hasAsked?: boolean }> {
  const session = await openSession(terminal);
  const head = await session.git.commitOf("HEAD");
  if (!head) return { trial: null, lines: ["Nothing was tried, since the repository has no commit yet."] };
  const { setup, checks } = await commandsIn(session);
  if (setup.length + checks.length === 0) {
    return {
      trial: null,
      lines: ["Nothing was tried, since there is no set-up command and no standing gate."],
    };
  }
  terminal.user.show(["", "In a scratch worktree:"]);
  let hasAsked = false;
  const watcher = watcherAt(terminal, isAsking ? () => hasAsked = true : undefined);
  const { value: trial, problem } = await checked(() => tryProject(session, head, watcher));
  // The usual advice is for a task, and there is none.
  if (problem?.code === "OAH_INTERRUPTED") refuse(problem.code, TRIAL_STOPPED, { next: "oah init --try" });
  insist(problem);
  terminal.user.show([""]);
  return { trial, lines: trialLines(trial!), hasAsked };
}

/**
 * A first task takes the files along, and a local commit of the same files would then stand beside its landing.
 * So Enter commits only where oah is committed already. The question about red checks takes this one's place.
 */
async function offerCommit(
  terminal: Terminal,
  session: Session,
  { isAsking, isNamed, hasAsked }: Record<string, boolean | undefined>,
) {
  const paths = isAsking || isNamed ? await uncommittedInitFiles(session) : [];
  if (paths.length === 0) return [];
  if (!isNamed) {
    const isFirst = await session.git.show("HEAD", CONFIG_FILE) === null;
    if (hasAsked) {
      terminal.user.show([
        `${
          isFirst ? "Your first task takes oah's files along. To commit them" : "To commit oah's files"
        } now: oah init --commit`,
      ]);
      return [];
    }
    const question = `Commit ${count(paths.length, "file")} now?${
      isFirst ? " If not, your first task takes them along." : ""
    }`;
    if (!await ask(terminal, question, !isFirst)) return [];
  }
  await commitInitFiles(session, paths);
  return paths;
}

export const init: Handler<Flags> = async (terminal, flags) => {
  const session = await openSession(terminal, { recording: false });
  const { yes, dryRun, force } = flags;
  const wish: InitWish = { named: namedIn(flags), force, language: flags.lang, isPrivate: flags.private };
  if (flags.private && flags.commit) {
    refuse("OAH_USAGE", "--private commits nothing of oah's, so it cannot take --commit.", {
      next: "oah init --private",
    });
  }
  if (flags.private) await refuseIfShared(session);
  const questions = openQuestions(session, wish);
  const isAsking = terminal.user.reach === "terminal" && !yes && !dryRun;
  const tools = await checkEngines(session, wish);
  terminal.user.show([...findingLines(tools), ""]);
  const plan = await planInit(session, {
    ...wish,
    answered: isAsking ? await askOptions(terminal, questions) : {},
  });
  const [toWrite, toRemove] = [pathsOf(plan.writes, "add", "update"), pathsOf(plan.removals, "remove")];
  const data = {
    tools,
    remarks: plan.remarks,
    private: plan.isPrivate,
    learnt: { setup: plan.learnt.setup, gates: plan.learnt.gates, passed_over: plan.learnt.passedOver },
    kept: pathsOf(plan.writes, "keep").filter((path) => !toWrite.includes(path)),
  };
  if (dryRun) {
    return {
      data: {
        ...data,
        would_write: toWrite,
        would_remove: toRemove,
        global: plan.actions.map(({ about }) => ({ about })),
      },
      lines: planLines(session, plan, "Would"),
      refusal: incomplete(plan.obstacles),
    };
  }
  const isShown = !yes && toWrite.length + toRemove.length + plan.actions.length > 0;
  const offer = await trialOnOffer(session, plan);
  let isTried = flags.try === true;
  if (isShown) {
    terminal.user.show([
      ...isAsking && questions.length > 0 ? [""] : [],
      ...planLines(session, plan, "Will"),
      ...obstacleLines(plan.obstacles),
      // A yes runs them, so it must have seen them.
      ...offer?.length ? ["", "The project's settings also run:", ...offer.map((line) => `  ${line}`)] : [],
      "",
    ]);
    if (!isAsking) refuse("OAH_INIT_ANSWERS_REQUIRED", "Nothing was written, since that needs your yes.");
    isTried = await askToGoAhead(terminal, offer !== null && !isTried) || isTried;
  }
  const acted = await act(
    terminal,
    plan.actions,
    (action) =>
      isAsking
        ? !isAskedAlone(action) || ask(terminal, `${actionLine(action)}?`, !action.explicit)
        : wish.named[action.option] === true && !action.explicit,
  );
  const undone = acted.filter(({ result }) => result !== "done");
  const applied = await applyInit(session, plan, undone.map(({ action }) => action.option));
  const [written, removed] = [pathsOf(applied, "add", "update"), pathsOf(applied, "remove")];
  terminal.user.show(
    isShown
      ? ["", `Changed ${count(unique([...written, ...removed]).length, "file")}.`]
      : [...learntLines(plan.learnt), ...fileLines(session, applied, "Did"), ...plan.remarks],
  );
  const mapped = await mapProject(session);
  if (mapped && written.length > 0) {
    terminal.user.show([`Mapped ${count(mapped, "file")}, to tell what a change reaches.`]);
  }
  const { trial, lines, hasAsked } = isTried
    ? await runTrial(terminal, isAsking)
    : { trial: null, lines: [] };
  terminal.user.show(lines);
  const committed = plan.isPrivate
    ? []
    : await offerCommit(terminal, session, { isAsking, isNamed: flags.commit, hasAsked });
  const failures = acted.flatMap(({ action, problem }) =>
    problem ? [{ option: action.option, problem }] : []
  );
  const refusal = incomplete([...plan.obstacles, ...failures]) ?? (trial && trialRefusal(trial));
  const toDo = await leftToDo(session, plan);
  const lacking = tools.find(({ ok, need }) => !ok && need === "required");
  return {
    data: {
      ...data,
      written,
      removed,
      committed,
      to_do: toDo,
      global: acted.map(actedData),
      mapped,
      trial: trial && trialData(trial),
    },
    lines: [
      ...offer && !isTried && written.length > 0
        ? [
          "None of the project's code has run. To try the set-up and the checks before a task does: oah init --try",
        ]
        : [],
      ...acted.map(actedLine),
      ...findingLines(toDo),
      ...(!isAsking && undone.some(({ result }) => result === "skipped")
        ? ["To be asked about those, run oah init in a terminal, without --yes."]
        : []),
      ...(committed.length > 0
        ? [
          `Committed ${count(committed.length, "file")}. Tasks see them once they are on the default branch.`,
        ]
        : []),
    ],
    refusal,
    next: refusal
      ? null
      : `${
        lacking ? `${lacking.install ? "oah doctor --install" : lacking.fix}\n` : ""
      }oah run "what you want"`,
  };
};
