// What git, GitHub, checks and other clones send, and the filters that such text passes on its way out.
import assert from "node:assert/strict";
import { annotationLine } from "../../../src/cli/terminal/actions.ts";
import { withoutCommands, wrap } from "../../../src/cli/terminal/printer.ts";
import { comment, readConversation, withNote } from "../../../src/factory/conversation.ts";
import { requestFor } from "../../../src/factory/replies.ts";
import { failureSignature } from "../../../src/gates/signature.ts";
import { readVerdict } from "../../../src/gates/unlazy.ts";
import { changeIn } from "../../../src/github/ci_event.ts";
import { parseGitHubUrl, shaped } from "../../../src/github/client.ts";
import { failingPart } from "../../../src/github/feedback/checks.ts";
import { quote } from "../../../src/github/feedback/quoting.ts";
import { trustIn } from "../../../src/github/feedback/trust.ts";
import { inert } from "../../../src/github/markdown.ts";
import { withSummary } from "../../../src/github/pull_body.ts";
import { updatesIn } from "../../../src/guard/pre_push.ts";
import { render } from "../../../src/html/markup.ts";
import { formatBoard, parseBoard } from "../../../src/leases/shared/format.ts";
import { faultsOf, flowsOf, parseReport } from "../../../src/modes/browser/test_report.ts";
import { readNumber } from "../../../src/modes/optimize/measure.ts";
import { listCommitted } from "../../../src/platform/committed.ts";
import { Git } from "../../../src/platform/git.ts";
import { parseProcessTable } from "../../../src/platform/process_table.ts";
import { plain } from "../../../src/platform/result.ts";
import { parseJson } from "../../../src/platform/schema.ts";
import { privateIn } from "../../../src/platform/privacy.ts";
import { textOf } from "../../../src/platform/as_text.ts";
import { masker } from "../../../src/platform/secrets.ts";
import { readStatus } from "../../../src/platform/snapshot.ts";
import { listWorktrees } from "../../../src/platform/worktrees.ts";
import { causeOfFailure } from "../../../src/gates/failure_cause.ts";
import { redCause } from "../../../src/gates/red_cause.ts";
import { readResults } from "../../../src/gates/results.ts";
import { publishable } from "../../../src/receipts/publishable.ts";
import { parseNote, standingReceipts } from "../../../src/receipts/receipt.ts";
import { readDiff } from "../../../src/report/diff.ts";
import { addedByCommits } from "../../../src/scan/added_lines.ts";
import { exemptionsIn, lintLines } from "../../../src/scan/secretlint.ts";
import { commitsIn } from "../../../src/task/authors.ts";
import { takeLine } from "../../../src/worktree/net/trace.ts";

const [SHA, DIGEST] = ["a".repeat(40), "b".repeat(64)];
const OUTPUT =
  "\x1b[31mFAIL\x1b[0m /tmp/a/b.ts 2030-01-31T09:00:00Z took 1m 2.5s, pid 12\n0 passed, 1 failed\np95 12.5 ms\n";
const WORDS =
  "See /home/a/b, https://u:p@a.invalid or a@b.invalid ```c``` @d #1 <!-- e --> *f* token=12345678\n::g ##[h]";
const CONTROL = /[^\P{Cc}\t\n]/u;

/** git keeps to its formats, so the text is what varies in them: a name, which cannot hold a NUL. */
const fromGit = (listing, read) => async (text) => {
  const name = `a${text.replace(/[\0\ufffd]/g, "")}z`;
  const git = new Git("/nowhere", {});
  git.attempt = () => Promise.resolve({ ok: true, stdout: listing(name) });
  assert.deepEqual(await read(git), [name]);
};
const NAMES = ['-b c/"한글"\t1 ? # u\n'];
const pathsOf = (files) => files.map(({ path }) => path);

/** A git whose one commit adds `text` as a file. */
function gitAdding(text) {
  const patch = `commit ${SHA}\ndiff --git a/a b/a\n+++ b/a\n@@ -0,0 +1 @@\n+${
    text.replaceAll("\n", "\n+")
  }\n`;
  return {
    show: () => null,
    run: () => `:000000 100644 ${SHA} ${SHA} A\0a\0`,
    remember: () => `:000000 100644 ${SHA} ${SHA} A\0a\0`,
    spawn: ([command]) => ({
      stdin: new WritableStream(),
      stdout: new Blob([command === "cat-file" ? `${SHA} blob 1\na\n` : patch]).stream(),
      stderr: Object.assign(new Blob([]).stream(), { text: () => "" }),
      status: { success: true },
    }),
  };
}

const RECEIPT = {
  ...{ version: 1, task: "t", by: "Ada", target: "main", base: SHA, head: SHA, content: DIGEST, kept: [] },
  intent: { title: "Greet", revision: 1, digest: DIGEST, scope: ["src"] },
  gates: [{
    id: "G1",
    title: "a",
    digest: DIGEST,
    state: "met",
    said: null,
    on_base: "failed",
    flaky: false,
  }],
  ...{ rounds: [], findings: [], reviewers: [{ engine: "a", model: null }], flows: [] },
  ...{ spend: { calls: 1, usd: 0, unpriced: 0 }, implemented: true, finished: true },
};

function readReport(text) {
  const report = parseReport("r.json", text);
  return [faultsOf(report), flowsOf(report)];
}

const TRUST = trustIn([], new Map([["ada", true]]));
const said = (body) => ({ id: "1", body, author: { __typename: "User", login: "ada" } });
const ASKED = withNote(
  { kind: "question", code: "OAH_USAGE", subject: "a", head: null, choices: { say: true }, plain: "say" },
  "```text\nWhich name?\n```",
);

export const FROM_TOOLS = {
  "git status": {
    read: fromGit(
      (name) => `# branch.head main\0` + `1 .M N... 100644 100644 100644 ${SHA} ${SHA} ${name}\0`,
      async (git) => (await readStatus(git)).unstaged,
    ),
    samples: NAMES,
  },
  "git diff-tree": {
    read: fromGit(
      (name) => `:100644 100644 ${SHA} ${SHA} M\0${name}\0`,
      (git) => git.changes("a", "b").then(pathsOf),
    ),
    samples: NAMES,
  },
  "git ls-tree": {
    read: fromGit(
      (name) => `100644 blob ${SHA}   1\t${name}\0`,
      (git) => listCommitted(git, SHA, []).then(pathsOf),
    ),
    samples: NAMES,
  },
  "git worktree list": {
    read: (text) =>
      fromGit(
        (name) => `worktree /a\ndetached\n\nworktree /${name}\nbranch refs/heads/${name}\nlocked why`,
        async (git) => (await listWorktrees(git)).filter(({ locked }) => locked).map(({ branch }) => branch),
      )(text.replace(/[\r\n]/g, "")),
    samples: NAMES,
  },
  "git config": {
    read: fromGit(
      (name) => `a.b\n${name}\0`,
      async (git) => (await git.config("a")).map(([, value]) => value),
    ),
    samples: NAMES,
  },
  "git log": {
    read: (text) => commitsIn({ git: { run: () => text } }, []),
    samples: [`${SHA}\n1 Greet\nOah-Task: t\nCo-authored-by: Claude <a@anthropic.com>\0`],
  },
  "git's patch, for the report": {
    async read(text) {
      const { files: [file] } = await readDiff(gitAdding(text), SHA, SHA);
      assert.ok(file.withheld || file.added === text.split("\n").length);
    },
    samples: ["diff --git a/b b/b\n@@ -1 +1 @@\n-a\n+b"],
  },
  "git's patch, for the secret scan": {
    read: (text) =>
      Array.fromAsync(addedByCommits({ git: gitAdding(text) }, { base: SHA, head: SHA }), lintLines),
    samples: [`commit a\n++ b/c\n${WORDS}\npostgres://a:b@c/d`],
  },
  "git's input to a pre-push hook": {
    read: updatesIn,
    samples: [`refs/heads/a ${SHA} refs/heads/a ${SHA}\n`],
  },
  "exemptions from the secret scan": {
    read: (text) => exemptionsIn(text)("tests/keys/a.pem"),
    samples: ["# a\n/tests/**/*.pem\n!b/\n"],
  },
  "unlazy's verdict": {
    read: (stdout) => readVerdict({ code: 1, stdout, stderr: "" }),
    samples: ["  FAIL GATES:G1: check\n    too much; exit=1 signal=none; EXPECT=/a/; output=b\n"],
    max: 4096,
  },
  "remote address": {
    read: (text) => parseGitHubUrl(text, {}),
    samples: ["git@github.com-work:a/b.git", "ssh://git@ssh.github.com:443/a/b/"],
    max: 4096,
  },
  "process table": {
    read: (text) => ["linux", "darwin", "windows"].map((platform) => parseProcessTable(text, platform, 0)),
    samples: [`9.5 1\n7 (a) b) S 1 7${" 0".repeat(18)}\n`, "7 1 7 S 1-02:03:04\n"],
  },
  "receipts": {
    read: (text) => standingReceipts(parseNote(text, SHA).receipts),
    samples: [RECEIPT],
    max: 256 << 10,
  },
  "lease board": {
    read: (text) => formatBoard(parseBoard(text, "origin")),
    samples: [{
      version: 1,
      claims: [{
        clone: "c".repeat(16),
        kind: "held",
        name: "t",
        by: "Ada",
        scope: ["a"],
        renewedAt: 1,
        expiresAt: 2,
      }],
    }],
  },
  "GitHub's event": {
    read: (text) => changeIn(parseJson({ name: "event", text, invalid: "OAH_CI_EVENT_INVALID" })),
    samples: [
      { pull_request: { base: { sha: SHA }, head: { sha: SHA } } },
      { ref: "refs/heads/main", before: SHA, after: SHA, repository: { default_branch: "main" } },
    ],
  },
  "GitHub's comments": {
    read(text) {
      const body = parseJson({ name: "gh", text, invalid: "OAH_FEEDBACK_UNREADABLE" });
      const { value } = shaped(comment, { kind: "answer", body });
      return value && readConversation([value, said("/oah say Ada")], TRUST);
    },
    samples: [{ ...said(ASKED), editor: null, lastEditedAt: null, viewerDidAuthor: true }],
  },
  "an issue and its replies": {
    read: (text) =>
      requestFor({ number: 1, title: text, body: text }, readConversation([ASKED, text].map(said), TRUST)),
    samples: [ASKED, `> /oah retry\n/oah say ${WORDS}`],
    max: 256 << 10,
  },
  "a job's log": {
    read(text) {
      const lines = quote(failingPart(text), 1000, "end");
      assert.ok(lines.every((line) => /^(\||\(\d+ more)/.test(line) && !CONTROL.test(line)));
    },
    samples: [`2030-01-31T09:00:00.0Z ${OUTPUT}##[error]Process completed with exit code 1.\n`],
  },
  "pull request's description": {
    read: (text) =>
      withSummary(text, {
        verdict: "",
        sections: [{ heading: "A", items: [{ lead: "b", text, code: text }] }],
      }),
    samples: [`Mine\n\n<!-- oah:begin -->\nold\n<!-- oah:end -->\n${WORDS}`],
    max: 65_536,
  },
  "evidence manifest": {
    read: readReport,
    samples: [{
      ...{ version: 1, startedAt: "2030-01-31T09:00:00Z" },
      flows: [{
        name: "login",
        status: "passed",
        entrypoint: "/",
        account: "a",
        assertions: ["b"],
        artifacts: ["c"],
      }],
    }],
  },
  "Playwright's report": {
    read: readReport,
    samples: [{
      ...{
        config: { rootDir: "/a" },
        errors: [{ message: "b" }],
        stats: { startTime: "2030-01-31T09:00:00Z" },
      },
      suites: [{
        suites: [],
        specs: [{
          title: "c",
          tests: [{
            ...{ status: "expected", annotations: [{ type: "flow", description: "login" }] },
            results: [{
              status: "passed",
              steps: [{ title: "d", steps: [] }],
              attachments: [{ name: "e", path: "f" }],
            }],
          }],
        }],
      }],
    }],
  },
  "git's log of its runs": {
    read: (line) => takeLine(new Map(), line),
    samples: ['{"event":"start","sid":"a","argv":["git","config","a.b","c"]}'],
  },
  "check output": {
    read: (output) =>
      Promise.all([
        failureSignature("", output),
        readNumber(output),
      ]),
    samples: [OUTPUT],
  },
  "test results": {
    read: (output) => causeOfFailure(output, readResults(output, "/project", [output])),
    samples: ["node24_tap", "node24_spec", "jest", "mocha", "pytest_q", "pytest_junit", "go_v", "cargo"]
      .map((name) => Deno.readTextFileSync(new URL(`../../gates/outputs/${name}.txt`, import.meta.url))),
  },
  "the cause of a red base": {
    read: (output) =>
      redCause({ command: "npm test", output }, {
        lacks: [".env", "dist/"],
        used: [],
        checkout: "/a (b)",
        installs: [],
        setup: [],
        copy: [],
      }),
    samples: ["node_env_file", "jest_package", "pytest_both", "make_program", "tsc_package"]
      .map((name) => Deno.readTextFileSync(new URL(`../../gates/red_outputs/${name}.txt`, import.meta.url))),
  },
  "text that git takes for binary": {
    read: (text) => textOf("a.js", new TextEncoder().encode(text)),
    samples: ["a\0b\0c\0d\0\n\0", "#!/bin/sh\n# \0\n", "\0\x01\x02"],
  },
  "keys and private text": {
    read: (text) => [masker({})(text), privateIn(text, {}), publishable({}, ["/home/a"])(text)],
    samples: [WORDS, "-----BEGIN A PRIVATE KEY-----\nb\n-----END A PRIVATE KEY-----\n sk-a ghp_b"],
  },
  "text for a terminal": {
    read(text) {
      const shown = withoutCommands(plain(text));
      assert.doesNotMatch(shown, CONTROL);
      assert.ok(
        !shown.includes("##[") && shown.split("\n").every((line) => !line.trimStart().startsWith("::")),
      );
      return wrap(shown, 80);
    },
    samples: [OUTPUT, WORDS],
  },
  "text for GitHub Actions": {
    read(text) {
      assert.doesNotMatch(annotationLine({ level: "error", title: text, path: text, text }), /[^\P{Cc}\t]/u);
      assert.doesNotMatch(inert(text).replace(/\\./g, " "), /[\p{Cc}<>|[\]`]|@\w/u);
    },
    samples: [WORDS],
  },
  "text for the report": {
    read: (text) => assert.doesNotMatch(render(text, masker({})), /[<>"']|[^\P{Cc}\t\n]/u),
    samples: [`${WORDS}<b c="d">`],
  },
};
