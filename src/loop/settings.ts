import { standingGates } from "../gates/status.ts";
import { parseConfig } from "../platform/config.ts";
import { exists, readText } from "../platform/files.ts";
import { CONFIG_FILE, RULE_FILES } from "../platform/paths.ts";
import { adoptWork, HUMAN } from "../task/authors.ts";
import { contentOf } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { loadRules } from "../worktree/init_files.ts";
import { holdsOneOf, setAside } from "../worktree/set_aside.ts";
import { carryRules } from "../worktree/worktree.ts";

/**
 * Takes up what the user has changed in their checkout's settings, so that a wrong engine or set-up
 * command can be corrected. `alsoRules` is for a task in that same checkout, whose agents could have done it.
 */
export async function refreshSettings(task: Task, alsoRules = false): Promise<void> {
  const { checkout, own, touched, rules, settings, base, started, lease, prepared, syncing } = task.state;
  const text = !own && touched.includes(CONFIG_FILE) ? null : readText(`${checkout}/${CONFIG_FILE}`);
  if (text === null) return;
  const mayReload = (own ? rules.fromCheckout : rules.config === null || rules.fromCheckout) && !syncing &&
    (own || alsoRules || (!started && !lease));
  const reloaded = mayReload ? await loadRules(task.session.git, base, checkout) : rules;
  const rulesChanged = JSON.stringify(reloaded) !== JSON.stringify(rules);
  if (text === settings && !rulesChanged) return;
  const setupChanged = JSON.stringify(parseConfig(text).worktree) !== JSON.stringify(task.settings.worktree);
  await standingGates({ rules: reloaded, base });
  task.record({ type: "configured", settings: text, rules: reloaded, setupChanged });
  if (!rulesChanged || !prepared || !exists(task.state.worktree)) return;
  const snapshot = await task.snapshot();
  const content = await contentOf(task.git, snapshot);
  if (own && content !== task.state.content) await adoptWork(task, snapshot, content, HUMAN);
  if (own && reloaded.fromCheckout) {
    const edited = Object.entries(RULE_FILES).filter(([name, path]) => {
      const [before, after] = [rules, reloaded].map((each) => each[name as keyof typeof RULE_FILES]);
      return after !== null && !holdsOneOf(task, path, [before, after]);
    });
    setAside(task, edited.map(([, path]) => path), "Edited, and replaced by your checkout's version", "copy");
  }
  await carryRules(task);
}
