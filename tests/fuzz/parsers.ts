// Every parser that oah has of its own. `read` may give anything back, or refuse with a code.
// `max` is the longest text that can reach it, where that is less than 1 MiB.
// `slackMs` is how long it may work on a hopeless text, of whatever size, before it gives up.
import { FROM_AGENTS } from "./parsers/agents.ts";
import { FROM_GITHUB } from "./parsers/github.ts";
import { FROM_PEOPLE } from "./parsers/people.ts";
import { FROM_PROJECTS } from "./parsers/projects.ts";
import { FROM_SETUP } from "./parsers/setup.ts";
import { FROM_TOOLS } from "./parsers/tools.ts";

export const PARSERS = {
  ...FROM_PEOPLE,
  ...FROM_AGENTS,
  ...FROM_PROJECTS,
  ...FROM_TOOLS,
  ...FROM_GITHUB,
  ...FROM_SETUP,
};
