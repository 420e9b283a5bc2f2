$ErrorActionPreference = 'Stop'
$file = Join-Path ([IO.Path]::GetTempPath()) "aside-$([guid]::NewGuid()).ps1"
try {
  Invoke-WebRequest -UseBasicParsing -Uri 'https://releases.aside.com/install.ps1' -OutFile $file
  $signature = Get-AuthenticodeSignature -LiteralPath $file
  $isTrusted = $signature.Status -eq 'Valid' -and $signature.TimeStamperCertificate -and
    $signature.SignerCertificate.GetNameInfo('SimpleName', $false) -ceq 'AT YOUR SIDE INC'
  if (-not $isTrusted) { throw "Aside's installer lacks a valid, timestamped signature of its maker. It was not run." }
  & $file
  exit $LASTEXITCODE
} finally {
  Remove-Item -LiteralPath $file -ErrorAction SilentlyContinue
}
