name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      unsigned:
        description: Publish an unsigned pre-release
        type: boolean
        default: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  OAH_REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
  UNSIGNED: ${{ inputs.unsigned == true }}

jobs:
  check:
    runs-on: ubuntu-24.04
    environment: release
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: refuse
        name: Refuse a wrong tag, or a release that cannot be signed
        env:
          HAS_MACOS_CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE != '' }}
          HAS_MACOS_CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD != '' }}
          HAS_NOTARY_KEY: ${{ secrets.NOTARY_KEY != '' }}
          HAS_NOTARY_KEY_ID: ${{ secrets.NOTARY_KEY_ID != '' }}
          HAS_NOTARY_ISSUER: ${{ secrets.NOTARY_ISSUER != '' }}
          HAS_WINDOWS_CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
          HAS_WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD != '' }}
          HAS_WINDOWS_TIMESTAMP_URL: ${{ secrets.WINDOWS_TIMESTAMP_URL != '' }}
        run: |
          tag=v$(sed -n 's/^  "version": "\(.*\)",$/\1/p' deno.json)
          if [ "$GITHUB_REF" != "refs/tags/$tag" ]; then
            echo "::error::Run this on the tag $tag, which deno.json names."
            exit 1
          fi
          missing=$(env | sed -n 's/^HAS_\(.*\)=false$/\1/p' | sort | paste -sd ' ' -)
          if [ -n "$missing" ] && [ "$UNSIGNED" != true ]; then
            echo "::error::Signing secrets are missing: $missing. Add them, or run this workflow by hand as unsigned."
            exit 1
          fi

  build:
    needs: check
    strategy:
      matrix:
        include:
          - { target: darwin-arm64, os: macos-15, binary: oah, tests: run -A tests/run.ts }
          - { target: darwin-x64, os: macos-15-intel, binary: oah, tests: run -A tests/run.ts }
          - { target: linux-arm64, os: ubuntu-24.04-arm, binary: oah, tests: run -A tests/run.ts }
          - { target: linux-x64, os: ubuntu-24.04, binary: oah, tests: run -A tests/run.ts }
          - {
              target: windows-x64,
              os: windows-2025,
              binary: oah.exe,
              tests: test -A --no-check tests/cli/portable_test.ts,
            }
    runs-on: ${{ matrix.os }}
    environment: release
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      TESTS: ${{ matrix.tests }}
      OAH_BIN: dist-compiled/${{ matrix.target }}/${{ matrix.binary }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@22d081ff2d3a40755e97629de92e3bcbfa7cf2ed # v2.0.5
        with:
          deno-version: 2.9.6
      - run: deno task compile "$TARGET"

      - id: sign-macos
        name: Sign and notarise
        if: runner.os == 'macOS' && env.UNSIGNED != 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          NOTARY_KEY: ${{ secrets.NOTARY_KEY }}
          NOTARY_KEY_ID: ${{ secrets.NOTARY_KEY_ID }}
          NOTARY_ISSUER: ${{ secrets.NOTARY_ISSUER }}
        run: |
          keys=$(mktemp -d)
          keychain=$keys/signing.keychain-db
          trap 'security delete-keychain "$keychain"; rm -rf "$keys"' EXIT
          printf '%s' "$CERTIFICATE" | base64 --decode >"$keys/certificate.p12"
          printf '%s' "$NOTARY_KEY" >"$keys/notary.p8"
          security create-keychain -p "$PASSWORD" "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security list-keychains -d user -s "$keychain" login.keychain-db
          security import "$keys/certificate.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" >/dev/null
          codesign --force --options runtime --timestamp --entitlements scripts/entitlements.plist \
            --keychain "$keychain" --sign "Developer ID Application" "$OAH_BIN"
          codesign --verify --strict "$OAH_BIN"
          ditto -c -k --keepParent "$OAH_BIN" "$keys/oah.zip"
          xcrun notarytool submit "$keys/oah.zip" --key "$keys/notary.p8" --key-id "$NOTARY_KEY_ID" \
            --issuer "$NOTARY_ISSUER" --wait --output-format json | tee "$keys/result.json"
          grep -Eq '"status" *: *"Accepted"' "$keys/result.json"

      - name: Sign
        if: runner.os == 'Windows' && env.UNSIGNED != 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          TIMESTAMP_URL: ${{ secrets.WINDOWS_TIMESTAMP_URL }}
        run: |
          $signtool = Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe" | Select-Object -Last 1
          $certificate = Join-Path $env:RUNNER_TEMP certificate.pfx
          [IO.File]::WriteAllBytes($certificate, [Convert]::FromBase64String($env:CERTIFICATE))
          try {
            & $signtool sign /fd SHA256 /tr $env:TIMESTAMP_URL /td SHA256 /f $certificate /p $env:PASSWORD $env:OAH_BIN
            if ($LASTEXITCODE) { exit 1 }
          } finally { Remove-Item $certificate }
          & $signtool verify /pa $env:OAH_BIN

      - name: Test the very binary that is published
        run: |
          read -ra words <<<"$TESTS"
          deno "${words[@]}"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: ${{ env.OAH_BIN }}
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@22d081ff2d3a40755e97629de92e3bcbfa7cf2ed # v2.0.5
        with:
          deno-version: 2.9.6
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist-compiled
      - name: Pack the signed binaries, stamp the installers and take the checksums
        run: deno task package --compiled
      - uses: actions/attest-build-provenance@4d101475d8b20a2381f78447822ac1eab6504dd8 # v4.2.2
        with:
          subject-path: dist-release/*
      - id: publish
        name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          kind=(--title "oah ${GITHUB_REF_NAME#v}" --notes-file CHANGELOG.md)
          if [ "$UNSIGNED" = true ]; then
            kind=(--title "oah ${GITHUB_REF_NAME#v} (unsigned)" --prerelease --notes "These binaries are not signed.")
          fi
          gh release create "$GITHUB_REF_NAME" --verify-tag "${kind[@]}" dist-release/*
