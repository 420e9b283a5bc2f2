import { SECRET } from "../base/shell.ts";

/** Secrets for reports, caches and releases. A check does without them. */
const NOT_FOR_CHECKS =
  /^(GH|GITHUB|NPM|NODE_AUTH)_TOKEN$|CODECOV|COVERALLS|CODACY|CC_TEST|SONAR|TURBO|NX_|CACHE|DEVELOCITY|GRADLE_ENT|COMPOSER_AUTH|DEPLOY|VERCEL|NETLIFY|HEROKU|DOCKER|REGISTRY|PYPI|TWINE|NUGET|GPG/i;

export const holdsSecret = (env: Record<string, string>): boolean =>
  Object.entries(env).some(([name, value]) => value.includes(SECRET) && !NOT_FOR_CHECKS.test(name));

/** Variables that are about CI's machine, its logs or its installs. */
const CI_ONLY = new RegExp(
  [
    "COLOU?R|VERSION|CACHE|TOKEN|PASSWORD|TELEMETRY|PROXY|MSRV|TOOLCHAIN|REGISTRY|IMAGE|^(CI|PATH|HOME|TERM|OS|PYTHON|NODE|GO|GOPATH|GOBIN|GO111MODULE)$",
    "^(CICD|GH|GITHUB|GIT|RUNNER|ACTIONS|CI|OAH|PIP|UV|POETRY|PDM|TOX|HUSKY|DOTNET|NUGET|DOCKER|CARGO|RUSTUP|BUNDLE|COMPOSER|YARN|NPM|TURBO|NX|MAVEN|GRADLE)(_|ENV|$)",
    "^(RUST_BACKTRACE|RUSTC_WRAPPER|PYTHONUNBUFFERED|DEBIAN_FRONTEND|VIRTUAL_ENV|COVERAGE_\\w+|CC|CXX)$",
  ].join("|"),
  "i",
);

export const mattersToChecks = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !CI_ONLY.test(name);
