import { refuseWorker } from "../../loop/control.ts";
import { parseConfig, readConfig } from "../../platform/config.ts";
import { checked, insist, refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { suggestion } from "../../platform/schema.ts";
import { shortened } from "../../platform/section.ts";
import { capped, shortSha } from "../../platform/text.ts";
import { applyChanges, describeChanges, type Planned } from "../../setup/changes.ts";
import type { SetupTarget } from "../../setup/draft.ts";
import {
  installFrom,
  ownSkillChanges,
  removeSkills,
  type SkillUpdate,
  updateSkills,
  type Where,
} from "../../setup/skills.ts";
import { ROLES_FOLDER } from "../../skills/committed.ts";
import { parseSource } from "../../skills/fetch.ts";
import { findSkills } from "../../skills/find.ts";
import { picksOf } from "../../skills/picks.ts";
import { readPin } from "../../skills/pin.ts";
import { rolesIn } from "../../skills/roles.ts";
import { describeRules } from "../../skills/rules.ts";
import type { Handler, Terminal } from "../terminal/result.ts";
import { namedTask, type TaskFlag } from "../terminal/tasks.ts";

type WhereFlags = Where & { project?: boolean; force?: boolean };

const skippedLines = (skipped: string[]): string[] => skipped.map((why) => `Skipped: ${why}`);
const changeData = (planned: Planned[]) =>
  planned.map(({ change, state, action }) => ({ path: change.path, state, action }));

export const list: Handler<object> = async (terminal) => {
  const { value: session, problem } = await checked(() => openSession(terminal));
  if (problem?.code !== "OAH_NOT_A_REPO") insist(problem);
  const settings = (session ? readConfig(session.git) : parseConfig(null)).skills;
  const found = await findSkills(terminal.env, session ? [session.root] : []);
  const skipped = [
    ...found.skipped,
    ...settings.extra_rules.filter(({ skill }) =>
      !found.skills.some(({ name }) => name.toLowerCase() === skill.toLowerCase())
    )
      .map(({ skill }) => `[skills] extra_rules names ${skill}, and there is no such skill.`),
  ];
  const skills = await Promise.all(found.skills.map(async (skill) => {
    const { name, origin, folder, description } = skill;
    const { value: pin, problem } = await checked(() => folder ? readPin(folder) : null);
    if (problem) skipped.push(problem.message);
    const source = pin && { url: pin.url, ref: pin.ref, commit: pin.commit, licence: pin.licence };
    return { name, origin, folder, description, source, picked: describeRules(skill, settings) };
  }));
  const lines = skills.flatMap(({ name, origin, description, source, picked }) => [
    `${name} (${origin}): ${shortened(description, 120)}`,
    `    Picked: ${picked}`,
    ...source ? [`    From ${source.url} at ${shortSha(source.commit)}, licence: ${source.licence}`] : [],
  ]);
  return { data: { skills, skipped }, lines: [...lines, ...skippedLines(skipped)] };
};

export const picks: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const calls = picksOf(task);
  const lines = calls.flatMap(({ call, rerank, picks }) => [
    `${call}  rerank=${rerank}`,
    ...picks.map(({ name, origin, reason, offered }) =>
      `    ${name} (${origin}): ${reason}${offered ? "" : "; left out for want of room"}`
    ),
  ]);
  return { data: { task: task.name, calls }, lines: calls.length > 0 ? lines : ["No call is on record."] };
};

export const roles: Handler<object> = async (terminal, _flags, [name]) => {
  const { roles, skipped } = rolesIn((await openSession(terminal)).root);
  if (name !== undefined) {
    const role = roles.find((each) => each.name === name) ??
      refuse("OAH_USAGE", `There is no role ${name}.${suggestion(name, roles.map((each) => each.name))}`, {
        next: "oah skills roles",
      });
    return { data: { role }, lines: role.prompt.split("\n") };
  }
  return {
    data: { roles, skipped },
    lines: [
      ...roles.map(({ name, file, prompt }) => `${name.padEnd(10)} ${file ?? shortened(prompt, 68)}`),
      ...skippedLines(skipped),
      `To override one, commit ${ROLES_FOLDER}/NAME.md to the branch that work lands on.`,
    ],
  };
};

async function placeFor(terminal: Terminal, { project, global }: WhereFlags): Promise<SetupTarget> {
  refuseWorker(terminal);
  if (project && global) refuse("OAH_USAGE", "Give --project or --global, not both.");
  return global ? terminal : await openSession(terminal);
}

export const install: Handler<WhereFlags & { all?: boolean; from?: string; ref?: string; dryRun?: boolean }> =
  async (terminal, flags, names) => {
    const { all, from, ref, dryRun } = flags;
    const place = await placeFor(terminal, flags);
    const next = "oah skills install --help";
    if (all ? names.length > 0 : names.length === 0 && from === undefined) {
      refuse("OAH_USAGE", "Name the skills, or pass --all.", { next });
    }
    if (from === undefined) {
      if (ref !== undefined) refuse("OAH_USAGE", "--ref goes with --from.", { next });
      const planned = await applyChanges(
        place,
        ownSkillChanges(place, flags, all ? undefined : names),
        flags,
      );
      return {
        data: { changes: changeData(planned) },
        lines: describeChanges(place, planned, dryRun ? "Would" : "Did"),
      };
    }
    const { skills, folders } = await installFrom(
      place,
      parseSource(terminal, from, ref),
      all ? null : names,
      flags,
    );
    return {
      data: {
        skills: skills.map(({ files, ...skill }) => ({ ...skill, files: files.map(({ path }) => path) })),
        folders,
      },
      lines: [
        ...skills.flatMap(({ name, commit, licence, cautions }) => [
          `${name}: pinned to ${shortSha(commit)}, licence: ${licence}`,
          ...cautions.map((caution) => `    ${caution}`),
        ]),
        ...folders.map((folder) => `${dryRun ? "Would install" : "Installed"} ${folder}`),
      ],
      next: dryRun ? null : "oah skills list",
    };
  };

function updateLines({ name, from, to, result, changed, cautions, problem }: SkillUpdate): string[] {
  if (problem) return [`${name}: ${problem.message}`];
  if (result === "current") return [`${name}: up to date at ${shortSha(from!)}`];
  return [
    `${name}: ${result === "updated" ? "moved" : "can move"} from ${shortSha(from!)} to ${shortSha(to!)}`,
    ...[`Changed: ${capped(changed, 6).join(", ")}`, ...cautions].map((line) => `    ${line}`),
  ];
}

export const update: Handler<WhereFlags & { check?: boolean }> = async (terminal, flags, names) => {
  const place = await placeFor(terminal, flags);
  const { own, pinned } = await updateSkills(place, names, { ...flags, dryRun: flags.check });
  const lines = [
    ...describeChanges(place, own, flags.check ? "Would" : "Did"),
    ...pinned.flatMap(updateLines),
  ];
  const available = pinned.filter(({ result }) => result === "available").map(({ name }) => name);
  const refusal = pinned.find(({ problem }) => problem)?.problem;
  return {
    data: { changes: changeData(own), skills: pinned },
    lines: lines.length > 0
      ? lines
      : [`oah has installed no skill ${flags.global ? "in your home folder" : "in this project"}.`],
    refusal,
    next: available.length > 0 && !refusal
      ? `oah skills update ${available.join(" ")}${flags.global ? " --global" : ""}`
      : null,
  };
};

export const remove: Handler<WhereFlags> = async (terminal, flags, names) => {
  const place = await placeFor(terminal, flags);
  const planned = await removeSkills(place, names, flags);
  return { data: { changes: changeData(planned) }, lines: describeChanges(place, planned, "Did") };
};
