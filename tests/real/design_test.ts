// The design conversation in a real terminal. The planner is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { LONG_NAMES, NO_NAME, PROOF, rates, WHO } from "../support/design.ts";
import { APPROVES, BUILDS, makeWorld, OAH, until } from "../support/world.ts";
import { openTmux } from "./tmux.ts";

const ENGLISH = {
  request: "a better greeting",
  questions: [NO_NAME, WHO, PROOF, LONG_NAMES],
  heading: (at, total, trend) => `Question ${at} of ${total} · ambiguity ${trend} (limit 0.2)`,
  shown: ["Why it matters: It decides", "Recommended: Hello, world!"],
  prompt: "Your answer",
  ...{ first: "Print nothing", changed: "Print a hint", pasted: ["Cut them", "at 80 columns"] },
  ...{ back: "back", unknown: "?", quit: "quit", standing: "You said: Print nothing" },
};

const KOREAN = {
  request: "인사말을 더 좋게",
  questions: [
    {
      question: "이름이 없으면 무엇을 출력하나요?",
      why: "빈 인사말이 나올 수 있습니다.",
      recommended: "안녕, 세상!",
    },
    { question: "누가 실행하나요?", why: "출력 형식이 달라집니다.", recommended: "셸을 쓰는 사람" },
    { question: "어떻게 확인하나요?", why: "검사가 됩니다.", recommended: "직접 실행해 본다" },
    { question: "긴 이름은 자르나요?", why: "화면이 깨질 수 있습니다.", recommended: "자르지 않는다" },
  ],
  heading: (at, total, trend) => `질문 ${at}/${total} · 모호성 ${trend} (기준 0.2 이하)`,
  shown: ["중요한 이유: 빈 인사말이", "추천 답변: 안녕, 세상!"],
  prompt: "답변",
  ...{ first: "아무것도 출력하지 않는다", changed: "도움말을 출력한다", pasted: ["여든 칸에서", "자른다"] },
  ...{ back: "뒤로", unknown: "모름", quit: "그만", standing: "이전 답변: 아무것도 출력하지 않는다" },
};

for (const [name, words] of Object.entries({ English: ENGLISH, Korean: KOREAN })) {
  Deno.test(`the conversation in tmux, in ${name}: killed midway, resumed, left, resumed and built`, async () => {
    const { questions } = words;
    await using world = makeWorld().script({
      plan: [rates(0.4, ...questions.slice(0, 3)), rates(0.7, questions[3]), rates(0.9)],
      initial: [BUILDS],
      review: [APPROVES],
    });
    using tmux = openTmux(world);
    let seen = 0;
    const sees = async (text) => {
      await until(() => tmux.screen().includes(text, seen), text).catch(() => assert.fail(tmux.screen()));
      seen = tmux.screen().indexOf(text, seen) + text.length;
    };
    const isAsked = async (...heading) => {
      await sees(words.heading(...heading));
      await sees(`◆  ${words.prompt}`);
      seen -= words.prompt.length;
    };
    // A prompt that is killed leaves the terminal raw, which only some shells mend by themselves.
    const oah = (args) =>
      tmux.type(`sh -c "echo \\$\\$ >../pid; exec ${OAH} ${args}"; code=$?; /bin/stty sane; echo exit $code`);

    oah(`design \\"${words.request}\\" --task t`);
    await isAsked(1, 3, "0.60");
    for (const text of [questions[0].question, ...words.shown]) assert.ok(tmux.screen().includes(text), text);
    tmux.press(`'${words.first}용' BSpace Enter`);
    await isAsked(2, 3, "0.60");
    Deno.kill(Number(world.read("../pid")), "SIGKILL");
    await sees("exit 137");

    oah("design");
    await isAsked(2, 3, "0.60");
    tmux.type(words.back);
    await isAsked(1, 3, "0.60");
    assert.ok(tmux.screen().includes(`${words.standing}\n`), tmux.screen());
    tmux.type(words.changed);
    await isAsked(2, 3, "0.60");
    tmux.press("Enter");
    await isAsked(3, 3, "0.60");
    tmux.type(words.unknown);
    await isAsked(4, 4, "0.60 → 0.30");
    tmux.type(words.quit);
    await sees("Next: oah resume t");
    await sees("exit 1");

    oah("resume t");
    await isAsked(4, 4, "0.60 → 0.30");
    tmux.paste(words.pasted.join("\n"));
    tmux.press("Enter");
    await sees("ambiguity 0.60 → 0.30 → 0.10: clear enough");
    await sees("Next: oah answer t yes");
    await sees("exit 0");
    assert.deepEqual(world.calls, ["plan", "plan", "plan"]);
    assert.ok(world.brief("plan").includes(words.request));

    oah("answer t yes");
    await sees("OAH_READY");
    const { worktree, design } = await world.status();
    const answers = [words.changed, questions[1].recommended, null, words.pasted.join(" ")];
    assert.deepEqual(design.questions.map(({ answer }) => answer), answers);
    const record = world.sh("cat *-t.md", join(worktree, "docs/wiki/task-records"));
    for (const answer of answers.filter(Boolean)) assert.ok(record.includes(`→ ${answer}\n`), record);
  });
}
