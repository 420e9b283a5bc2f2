// Stand-ins for `claude` and `codex` that list made-up models, and made-up scores in Epoch AI's columns.
import { join } from "node:path";
import { exists, put } from "./world.ts";

export const LEVELS = ["low", "medium", "high", "xhigh", "max"];

/** Each is [alias, id, dollars for a million tokens in]. The second is the default. */
export const BIRDS = [["wren", "claude-wren-3", 1], ["heron", "claude-heron-3", 3], [
  "hawk",
  "claude-hawk-3",
  5,
], ["condor", "claude-condor-2", 9]];
/** The first is the default. */
export const FIRES = ["gpt-9-blaze", "gpt-9-flame", "gpt-8-flame", "gpt-9-ember"];
export const SCORES = {
  ...{
    "Claude Wren 3": 100,
    "Claude Heron 2": 105,
    "Claude Heron 3": 125,
    "Claude Hawk 2": 145,
    "Claude Condor 2": 160,
  },
  ...{ "GPT-9 Ember": 120, "GPT-8 Flame": 135, "GPT-9 Blaze": 150 },
};

export const indexCsv = (scores = SCORES) =>
  `Model,Display name,eci,date\n${
    Object.entries(scores).map(([name, eci]) => `${name},"${name}",${eci},2026-01-01\n`).join("")
  }`;

export function claudeListing(birds = BIRDS) {
  const models = [["default", ...birds[1].slice(1)], ...birds].map(([value, resolvedModel, price]) => (
    {
      value,
      resolvedModel,
      description: `For work · $${price}/$${5 * price} per Mtok`,
      supportedEffortLevels: LEVELS,
    }
  ));
  return `{"type":"system"}\n${
    JSON.stringify({ type: "control_response", response: { response: { models } } })
  }\n`;
}

export function codexListing(slugs = FIRES) {
  const levels = [...LEVELS, "ultra"].map((effort) => ({ effort }));
  const model = (slug, priority, visibility) => ({
    slug,
    priority,
    visibility,
    upgrade: null,
    supported_reasoning_levels: levels,
  });
  return JSON.stringify({
    models: [model("gpt-hidden", 0, "hide"), ...slugs.map((slug, n) => model(slug, n + 1, "list")).reverse()],
  });
}

/** It answers with `root/NAME.listing` and `root/NAME.version`, and with a stage plays the world's next turn. */
export function installLister(
  { root, bin },
  name,
  listing = { claude: claudeListing, codex: codexListing }[name](),
) {
  const at = join(root, name);
  put(`${at}.listing`, listing);
  put(`${at}.version`, "1.0.0\n");
  return put(
    join(bin, name),
    `#!/bin/sh
if [ -n "$OAH_STAGE" ]; then echo "$OAH_STAGE $*" >>'${root}/calls'; exec sh '${root}/engine.sh' '${root}/turns'; fi
echo "$1$TYPESAFE_API_KEY" >>'${at}.asked'
if [ "$1" = --version ]; then cat '${at}.version'; else cat '${at}.listing'; fi
`,
    0o755,
  );
}

const linesIn = (path) => exists(path) ? Deno.readTextFileSync(path).trim().split("\n") : [];

/** The first argument of each start that was no call. */
export const askedOf = ({ root }, name) => linesIn(join(root, `${name}.asked`));

/** Each call as "stage model effort". */
export const routesOf = ({ root }) =>
  linesIn(join(root, "calls")).map((line) =>
    [
      line.split(" ")[0],
      / (?:--model|-m) (\S+)/.exec(line)?.[1] ?? "default",
      /(?:--effort |effort=")(\w+)/.exec(line)?.[1],
    ].join(" ")
  );

/** A loopback server that keeps each request. `answer` may be replaced; where it gives nothing, the server hangs. */
export function loopback(answer) {
  const closing = Promise.withResolvers();
  const service = { answer, requests: [] };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname, search } = new URL(request.url);
    const seen = {
      method: request.method,
      path: pathname + search,
      headers: Object.fromEntries(request.headers),
      body: await request.text(),
    };
    service.requests.push(seen);
    return service.answer(seen) ?? closing.promise.then(() => new Response(""));
  });
  return Object.assign(service, {
    url: `http://127.0.0.1:${server.addr.port}`,
    [Symbol.asyncDispose]: () => {
      closing.resolve();
      return server.shutdown();
    },
  });
}
