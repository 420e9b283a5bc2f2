import assert from "node:assert/strict";
import { parseGitHubUrl } from "../../src/github/client.ts";
import { causeIn, isUsageError, limitIn, repliesIn, replyIn } from "../../src/github/gh_output.ts";

Deno.test("every usual spelling of a GitHub remote gives its host and repository", () => {
  const starts = [
    ...[
      "https://github.com/",
      "https://ada@GitHub.com/",
      "https://www.github.com/",
      "https://github.com:443/",
    ],
    ...["git://github.com/", "git@github.com:", "git@github.com:/", "github.com:", "git@github.com-work:"],
    ...["ssh://git@github.com/", "ssh://git@ssh.github.com:443/", "git+ssh://git@github.com/"],
  ];
  for (const start of starts) {
    for (const path of ["ada/hi", "42/hi.js", "a-b/a-b.github.io"]) {
      for (const url of ["", ".git", "/", ".git/"].map((end) => start + path + end)) {
        assert.deepEqual(parseGitHubUrl(url, {}), { host: "github.com", path }, url);
      }
    }
  }
});

Deno.test("an enterprise host counts when it is on ghe.com or named by GH_HOST", () => {
  assert.equal(parseGitHubUrl("git@acme.ghe.com:ada/hi.git", {}).host, "acme.ghe.com");
  const url = "https://git.example.invalid/ada/hi";
  assert.equal(parseGitHubUrl(url, { GH_HOST: "Git.Example.invalid" }).host, "git.example.invalid");
  assert.equal(parseGitHubUrl(url, {}), null);
});

Deno.test("folders and other hosts are not GitHub, however alike they look", () => {
  const urls = [
    ...["", "/srv/github.com/ada/hi.git", "../ada/hi", "file:///github.com/ada/hi", "C:/ada/hi"],
    ...["https://github.com.example.invalid/ada/hi", "https://github.com@example.invalid/ada/hi"],
    ...[
      "https://example.invalid/github.com/ada/hi",
      "https://notgithub.com/ada/hi",
      "https://github.com/ada",
    ],
  ];
  for (const url of urls) assert.equal(parseGitHubUrl(url, {}), null, url);
});

Deno.test("pages are told apart by their heads, whatever their text holds", () => {
  const page = (value) => `HTTP/2.0 200 OK\nEtag: a:b\r\n\r\n${JSON.stringify(value, null, 1)}`;
  const values = [["\nHTTP/2.0 200 OK\n\r\n"], [], { a: "][" }];
  assert.deepEqual(repliesIn(values.map(page).join("\n")).map(({ body }) => JSON.parse(body)), values);
  assert.equal(replyIn(page(1)).headers.get("etag"), "a:b");
  assert.equal(replyIn("the end of a log").body, "the end of a log");
});

Deno.test("a usage error is told by its first line", () => {
  const stderr = "unknown flag: --new\n\nUsage:  gh api <endpoint>\n\nFlags:\n  --verbose  Include more\n";
  assert.deepEqual([causeIn(stderr), isUsageError(stderr)], ["unknown flag: --new", true]);
  assert.equal(isUsageError("gh: unknown flag (HTTP 422)\n"), false);
});

Deno.test("a rate limit lasts as long as GitHub says, by GitHub's clock, and a plain refusal is none", () => {
  const wait = (status, headers, body = {}) =>
    limitIn(replyIn(`HTTP/2.0 ${status} X\n${headers.join("\r\n")}\r\n\r\n${JSON.stringify(body)}`), 5e12)
      ?.waitMs;
  const spent = ["X-Ratelimit-Remaining: 0", "X-Ratelimit-Reset: 600", "Date: Thu, 01 Jan 1970 00:01:00 GMT"];
  assert.equal(wait(403, ["Retry-After: 7", ...spent]), 7000);
  assert.equal(wait(403, spent), 540_000);
  assert.equal(wait(200, spent, { errors: [{ message: "API rate limit exceeded" }] }), 540_000);
  assert.equal(wait(429, ["Retry-After: soon"]), 60_000);
  assert.equal(
    wait(403, ["X-Ratelimit-Remaining: 9", "X-Ratelimit-Reset: 600"], { message: "No" }),
    undefined,
  );
  assert.equal(wait(404, spent), undefined);
});
