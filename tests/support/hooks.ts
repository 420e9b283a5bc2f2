// Events in the form that each engine was recorded to send, and a way to hand one to the built oah.
import assert from "node:assert/strict";
import { OAH } from "./world.ts";

const decoder = new TextDecoder();

export const patchOf = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n");

/** Events of one session. Claude Code's are told from Codex's by `prompt_id` and `turn_id`. */
export function eventsOf(engine, cwd, session_id = "session-1") {
  const event = (hook_event_name, fields = {}) => (
    { session_id, cwd, hook_event_name, [engine === "claude" ? "prompt_id" : "turn_id"]: "turn-1", ...fields }
  );
  const before = (tool_name, tool_input) =>
    event("PreToolUse", { tool_name, tool_input, tool_use_id: "call-1" });
  return {
    event,
    before,
    write: (file_path, content = "new\n") => before("Write", { file_path, content }),
    edit: (file_path, new_string = "new") => before("Edit", { file_path, old_string: "old", new_string }),
    patch: (...lines) => before("apply_patch", { command: patchOf(...lines) }),
    shell: (command) => before("Bash", { command }),
    stop: () => event("Stop", { stop_hook_active: true }),
  };
}

export const after = (event, tool_response) => ({ ...event, hook_event_name: "PostToolUse", tool_response });
export const failed = (event, error) => ({ ...event, hook_event_name: "PostToolUseFailure", error });

/** What an engine makes of a reply. */
export function meaningOf(reply) {
  const { permissionDecision, permissionDecisionReason, additionalContext } = reply?.hookSpecificOutput ?? {};
  return {
    decision: permissionDecision ?? reply?.decision ?? "none",
    text: permissionDecisionReason ?? reply?.reason ?? additionalContext ?? reply?.systemMessage ?? "",
  };
}

/** Runs `oah hook`, which must exit 0 whatever it is given. */
export async function fire(world, event, env = {}) {
  const child = new Deno.Command(OAH, {
    ...{ args: ["hook"], cwd: world.repo, env: { ...world.env, ...env }, clearEnv: true },
    ...{ stdin: "piped", stdout: "piped", stderr: "piped" },
  }).spawn();
  await new Blob([typeof event === "string" ? event : JSON.stringify(event)]).stream().pipeTo(child.stdin);
  const { code, stdout, stderr } = await child.output();
  assert.equal(code, 0, decoder.decode(stderr));
  return meaningOf(stdout.length > 0 ? JSON.parse(decoder.decode(stdout)) : null);
}

/** Each lesson's level, as `oah lessons export` gives them. */
export async function lessonsIn(world) {
  const rows = (await world.oah("lessons", "export")).ok().stdout.split("\n").filter(Boolean).map(JSON.parse);
  return Object.fromEntries(rows.map(({ lesson, level }) => [lesson, level]));
}

/** The content and mode of every file under `folder`, except git's and oah's own records. */
export function filesUnder(folder) {
  const isRecord = (path) => /\/\.git\/(?!hooks|info)/.test(path);
  return Object.fromEntries([...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) => {
    const path = `${folder}/${name}`;
    if (isRecord(path)) return [];
    if (isDirectory) return [[path, "folder"], ...Object.entries(filesUnder(path))];
    return [[path, `${Deno.lstatSync(path).mode} ${Deno.readFileSync(path).toHex()}`]];
  }));
}
