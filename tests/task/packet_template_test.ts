import assert from "node:assert/strict";
import { checked } from "../../src/platform/errors.ts";
import { withUsersSections } from "../../src/task/packet.ts";
import { checkTemplate, TEMPLATE_FILE } from "../../src/task/packet_template.ts";
import { blankPacket, PACKET_TEMPLATE } from "../../src/task/plan.ts";
import { assertReady, SMOOTH, worktreeOf } from "../support/first_day.ts";
import { makeWorld } from "../support/world.ts";

const OURS = `${
  PACKET_TEMPLATE.replace("{{constraints}}", "$&\n- No new dependency")
}\n## 배포\n\nBehind a flag.\n`;

Deno.test("a template is taken as people save it, and each fault is named with its place", async () => {
  assert.equal(await checkTemplate(`\ufeff${OURS.trimEnd().replaceAll("\n", "\r\n")}`, "f"), OURS);
  const faults = [
    ["{{problem}}", "{{problme}}", /^f:14: .*\{\{problme\}\}\. Did you mean "problem"/],
    ["{{scope}}", "", /^f lacks \{\{scope\}\}\.$/],
    ["<!-- OAH_INTENT:END -->", "", /^f:\d+: <!-- OAH_INTENT:END --> is missing/],
    ["### Non-goals", "### Out of scope", /^f:\d+: "### Non-goals" is missing/],
    ["Intent-ID: {{task}}", "Intent-ID: x-{{task}}", /^f:8: .*"Intent-ID: \{\{task\}\}"/],
    ["Status: draft", "Status: accepted", /"Status: draft"/],
    ["Behind a flag.", "(fill in: how)", /^f:\d+: .*stop every planned task/],
    ["{{conditions}}", "$&\n- AC9: It is fast", /\{\{conditions\}\} stands alone/],
    ["## Scope", "## Paths", /\{\{scope\}\} belongs under "## Scope"/],
    [/(\{\{problem\}\})([^]*)(\{\{outcome\}\})/, "$3$2$1", /\{\{problem\}\} belongs under "### Problem"/],
  ];
  for (const [from, to, cause] of faults) {
    const { problem } = await checked(() => checkTemplate(OURS.replace(from, to), "f"));
    assert.equal(problem?.code, "OAH_TEMPLATE_INVALID", to);
    assert.match(problem.message, cause);
  }
});

Deno.test("a revised packet has a template's section once, as the user left it", () => {
  const fresh = blankPacket("t", ["src"], OURS);
  const edited = `${fresh.replace("Behind a flag.", "On Monday.")}\n## Mine\n\nA note.\n`;
  assert.equal(withUsersSections(fresh, fresh), fresh);
  assert.equal(withUsersSections(fresh, edited), edited);
});

Deno.test("planned and blank packets follow the base's template, or the checkout's where the base has none", async () => {
  await using world = makeWorld().script(SMOOTH);
  world.write(TEMPLATE_FILE, OURS);
  (await world.oah("packet", "new", "blank")).ok();
  assert.match(world.read(".oah/tasks/blank/PACKET.md"), /\(fill in[^]*## 배포/);

  world.sh(`git add -f ${TEMPLATE_FILE} && git commit -qm 'Add a template' && git push -q`);
  world.write(TEMPLATE_FILE, "not committed, and broken");
  assertReady(await world.run());
  const packet = world.read(`${worktreeOf(world)}/.oah/tasks/t/PACKET.md`);
  assert.match(packet, /^# Greet by name[^]*^- No new dependency$[^]*^## 배포$/m);
});

Deno.test("a broken template is refused before any call, and leaves no task", async () => {
  await using world = makeWorld({ files: { [TEMPLATE_FILE]: OURS.replace("{{conditions}}", "") } });
  for (const result of [await world.run(), await world.oah("packet", "new", "t")]) {
    assert.match(
      result.refused("OAH_TEMPLATE_INVALID").stderr,
      /packet\.md lacks \{\{conditions\}\}[^]*on main/,
    );
  }
  assert.deepEqual(world.calls, []);
  (await world.oah("status", "t")).refused("OAH_TASK_NOT_FOUND");
});
