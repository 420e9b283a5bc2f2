import { type Content, tag } from "../../html/markup.ts";
import { badge, firstOf, section as pageSection } from "../../html/parts.ts";
import type { Reported } from "../../loop/mode.ts";
import type { Verified } from "./verify.ts";

const MAX_SHOWN = 20;

function flowItem({ name, lack, flow }: Verified): Content {
  const shown = lack === null && flow && [
    tag`<p class="dim">from ${flow.entrypoint}${flow.account !== null && ` as ${flow.account}`}</p>`,
    firstOf(flow.assertions, MAX_SHOWN, "assertion", (text) => tag`<p>${text}</p>`),
    firstOf(
      flow.artifacts,
      MAX_SHOWN,
      "artifact",
      ({ name, sha256 }) => tag`<p class="dim"><code>${name} sha256:${sha256.slice(0, 16)}</code></p>`,
    ),
  ];
  const mark = lack === null ? badge("good", "verified") : badge("bad", "not verified");
  return tag`<div class="item"><div>${mark}</div><div><h3>${name}</h3>${
    shown || tag`<p>${lack}</p>`
  }</div></div>\n`;
}

export const after = "gates";

export function section({ facts }: Reported): Content {
  // A task that has landed has them in its landing checks.
  const flows = (facts.snapshot && facts.browser?.verdicts) || [];
  return flows.length > 0 &&
    pageSection(
      "flows",
      "Browser flows",
      "what the policy asks to see in a browser",
      firstOf(flows, MAX_SHOWN, "flow", flowItem),
    );
}
