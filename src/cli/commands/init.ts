import { type Refusal, refuse } from "../../platform/errors.ts";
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
  type Obstacle,
  openQuestions,
  planInit,
  uncommittedInitFiles,
} from "../../setup/init.ts";
import type { RulesLanguage } from "../../setup/rules.ts";
import { type Option, OPTIONS, STEPS } from "../../setup/steps.ts";
import type { Handler, Terminal } from "../terminal/result.ts";
import { act, actedData, actedLine, actionLine, ask, findingLines } from "../terminal/setting_up.ts";

type Flags =
  & Partial<Record<"yes" | "dryRun" | "force" | "commit" | `with${"" | "out"}${Capitalize<Option>}`, boolean>>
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

const planLines = (session: Session, plan: InitPlan, tense: "Would" | "Will") => [
  ...fileLines(session, [...plan.removals, ...plan.writes], tense),
  ...plan.actions.map((action) => `${tense} ask: ${actionLine(action)}`),
  ...plan.remarks,
];

async function askOptions(terminal: Terminal, options: Option[]): Promise<Answers> {
  const answers: Answers = {};
  for (const option of options) {
    answers[option] = await ask(terminal, STEPS[option].question, STEPS[option].byDefault);
  }
  return answers;
}

/**
 * A first task takes the files along, and a local commit of the same files would then stand beside its landing.
 * So Enter commits only where oah is committed already.
 */
async function offerCommit(terminal: Terminal, session: Session, isAsking: boolean, isNamed?: boolean) {
  const paths = isAsking || isNamed ? await uncommittedInitFiles(session) : [];
  if (paths.length === 0) return [];
  if (!isNamed) {
    const isFirst = await session.git.show("HEAD", CONFIG_FILE) === null;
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
  const wish: InitWish = { named: namedIn(flags), force, language: flags.lang };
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
  if (isShown) {
    terminal.user.show(["", ...planLines(session, plan, "Will"), ...obstacleLines(plan.obstacles), ""]);
    if (!isAsking) refuse("OAH_INIT_ANSWERS_REQUIRED", "Nothing was written, since that needs your yes.");
    if (!await ask(terminal, "Go ahead?", true)) {
      refuse("OAH_SETUP_DECLINED", "Nothing was written.", { next: "oah init" });
    }
  }
  const acted = await act(
    terminal,
    plan.actions,
    (action) =>
      isAsking
        ? ask(terminal, `${actionLine(action)}?`, !action.explicit)
        : wish.named[action.option] === true && !action.explicit,
  );
  const undone = acted.filter(({ result }) => result !== "done");
  const applied = await applyInit(session, plan, undone.map(({ action }) => action.option));
  const [written, removed] = [pathsOf(applied, "add", "update"), pathsOf(applied, "remove")];
  if (isShown) terminal.user.show(["", `Changed ${count(unique([...written, ...removed]).length, "file")}.`]);
  const committed = await offerCommit(terminal, session, isAsking, flags.commit);
  const failures = acted.flatMap(({ action, problem }) =>
    problem ? [{ option: action.option, problem }] : []
  );
  const refusal = incomplete([...plan.obstacles, ...failures]);
  const toDo = await leftToDo(session, plan);
  const lacking = tools.find(({ ok, need }) => !ok && need === "required");
  return {
    data: { ...data, written, removed, committed, to_do: toDo, global: acted.map(actedData) },
    lines: [
      ...(isShown ? [] : [...fileLines(session, applied, "Did"), ...plan.remarks]),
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
