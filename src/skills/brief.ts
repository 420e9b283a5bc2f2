import head from "../../templates/briefs/skills.md" with { type: "text" };
import { remove, writeText } from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import { masker } from "../platform/secrets.ts";
import { fitSection, shortened } from "../platform/section.ts";
import { fill } from "../platform/text.ts";
import { axesOf } from "../routing/judge.ts";
import { reorderSkills } from "../routing/rerank.ts";
import { allThatWasAsked, type CallContext } from "../task/call_context.ts";
import { isProtected } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import { skillsFor } from "./find.ts";
import { keepPicks, skillsFolder } from "./picks.ts";
import { pickSkills, type SkillChoice } from "./rules.ts";

/** What has changed; before there is much of that, also what the scope holds. */
async function filesOf(task: Task, { stage, scope, changed, tree }: CallContext): Promise<string[]> {
  const work = changed.filter((path) => !isProtected(path));
  if (scope.length === 0 || (stage !== "initial" && work.length > 0)) return work;
  const args = [
    "--literal-pathspecs",
    "ls-tree",
    "-r",
    "-z",
    "--name-only",
    "--full-tree",
    tree,
    "--",
    ...scope,
  ];
  return [...work, ...scope, ...splitNul(await task.git.run(args))];
}

async function choose(task: Task, callContext: CallContext): Promise<SkillChoice[]> {
  const { stage, purpose } = callContext;
  const text = allThatWasAsked(task, callContext);
  const [{ skills }, { kind, risk }] = await Promise.all([skillsFor(task, stage), axesOf(task, callContext)]);
  let files: Promise<string[]> | undefined;
  const fileMatching = async (globs: string[]) => {
    // @ts-types="@types/picomatch"
    const { default: picomatch } = await import("picomatch/posix.js");
    const readings = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, "")).filter(Boolean)
      .flatMap((glob) => [glob.includes("/") ? glob : `**/${glob}`, `${glob}/**`]);
    const matches = picomatch(readings, { dot: true, nocase: true, nonegate: true });
    return (await (files ??= filesOf(task, callContext))).find((path) => matches(path));
  };
  const { skills: settings } = stage === "review" ? task.baseSettings : task.settings;
  return await pickSkills(skills, settings, { stage, purpose: purpose.kind, kind, risk, text, fileMatching });
}

const lineOf = ({ skill, reason }: SkillChoice): string =>
  `- ${skill.name} (${shortened(reason, 60)}): ${shortened(skill.description, 140)}`;

/** Picks the skills for the task's next call, and leaves a copy of each where its engine can read it. */
export async function skillsSection(task: Task, callContext: CallContext, maxBytes: number): Promise<string> {
  const chosen = await choose(task, callContext);
  const { names, rerank } = await reorderSkills(
    task,
    chosen.map(({ skill: { name, description } }) => ({ name, description })),
  );
  const ordered = chosen.toSorted((a, b) => names.indexOf(a.skill.name) - names.indexOf(b.skill.name));
  const callFolder = task.callFolder({ number: task.nextCall, stage: callContext.stage });
  const folder = skillsFolder(callFolder);
  const { text, shown } = fitSection(fill(head, { folder }), ordered, lineOf, maxBytes);
  const mask = masker(task.session.env);
  remove(folder);
  for (const { skill } of shown) {
    const home = skill.folder ? `\n\nThe files that this skill names are in ${skill.folder}\n` : "";
    writeText(`${folder}/${skill.name}.md`, mask(skill.text) + home, 0o600);
  }
  const picks = ordered.map((choice) => (
    {
      name: choice.skill.name,
      origin: choice.skill.origin,
      reason: choice.reason,
      offered: shown.includes(choice),
    }
  ));
  keepPicks(callFolder, { rerank, picks });
  return text;
}
