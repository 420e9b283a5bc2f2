// Awkward text from GitHub, through a factory with the real gh, and back to the GitHub stand-in.
import assert from "node:assert/strict";
import { join } from "node:path";
import { assertOnlyText, SHELL, TEXT } from "../support/awkward.ts";
import { rates } from "../support/design.ts";
import { APPROVES, BUILDS, exists, finding, FIXES, plans, reviews } from "../support/world.ts";
import { ADA, factoryWorld } from "./factory_world.ts";
import { checkRun } from "./github_server.ts";

/** As a `--field` of gh, this would send the file. */
const LABEL = "@README.md --jq=$(a)";

const CLEAR = { goal: 1, constraints: 1, success: 1, context: 1 };

Deno.test("an issue's label, title and comments stay text, here and on GitHub", async () => {
  await using world = factoryWorld();
  const { github } = world;
  const issue = github.openIssue(ADA, TEXT, TEXT, { labels: [LABEL] });
  const question = { question: TEXT, why: TEXT, recommended: TEXT };
  world.script({
    plan: [
      rates(0.2, question),
      rates(0.2, question),
      plans({ clarity: CLEAR, title: `@acme/admins closes #7 ${TEXT}`, problem: TEXT }),
    ],
    initial: [BUILDS],
    review: [reviews(finding({ severity: "P2", title: TEXT })), APPROVES],
    correction: [FIXES],
  });
  const pass = async () => {
    const result = await world.oah("factory", "--once", `--label=${LABEL}`, {
      env: { GITHUB_ACTIONS: "true" },
    });
    assertOnlyText(result.ok());
  };

  await pass();
  issue.comments.push(github.said(ADA, TEXT));
  await pass();
  github.report(world.tip(issue), checkRun(TEXT, "failure"));
  github.openThread(github.pulls[0].number, [[ADA, TEXT]]);
  await pass();
  for (const stage of ["plan", "correction"]) assert.ok(world.brief(stage).includes(SHELL), stage);

  const posted = issue.comments.filter(({ author }) => author === github.viewer).map(({ body }) => body);
  const [{ title, body }] = github.pulls;
  for (const text of [posted[0], body]) assert.match(text, /acme/);
  for (const text of [...posted, title, body]) {
    assert.doesNotMatch(text, /@acme|#7|https:\/\/a\.invalid|[^\P{Cc}\n]/u);
  }
  for (const text of [...posted, body]) {
    assert.doesNotMatch(text.replace(/```[^]*?```|\\./g, " "), /<script|<img/);
  }
  assert.ok(!exists(join(world.root, "ran")));
});
