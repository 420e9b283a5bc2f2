import { type Config, parseConfig } from "../platform/config.ts";
import { checked } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import type { Task } from "../task/task.ts";

/**
 * A task keeps its settings until it is resumed, but switching a service off in the checkout counts at once.
 * A config that cannot be read may have been meant to do that.
 */
export async function isSwitchedOn(task: Task, isOn: (config: Config) => boolean): Promise<boolean> {
  if (!isOn(task.settings)) return false;
  const { value } = await checked(() => {
    const text = readText(`${task.state.checkout}/${CONFIG_FILE}`);
    return text === null || text === task.state.settings || isOn(parseConfig(text));
  });
  return value === true;
}

/** `config` may be the base commit's, which cannot overrule the user's own switch. */
export async function withFetchSwitch(task: Task, config: Config): Promise<Config> {
  const mayFetch = config.models.fetch_scores &&
    await isSwitchedOn(task, ({ models }) => models.fetch_scores);
  return { ...config, models: { ...config.models, fetch_scores: mayFetch } };
}
