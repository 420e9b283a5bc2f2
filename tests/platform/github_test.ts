import assert from "node:assert/strict";
import { parseGitHubUrl } from "../../src/platform/github.ts";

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
