$job = $env:OAH_REMOVAL | ConvertFrom-Json
Wait-Process -Id $job.pid -ErrorAction SilentlyContinue
# cmd.exe still reads oah.cmd for a moment.
Start-Sleep -Milliseconds 500
$job.paths | ForEach-Object { Remove-Item -LiteralPath (Join-Path $job.prefix $_) -Recurse -Force }
'bin', 'lib' | ForEach-Object { Join-Path $job.prefix $_ } |
  Where-Object { (Test-Path -LiteralPath $_) -and -not (Get-ChildItem -LiteralPath $_ -Force) } |
  ForEach-Object { Remove-Item -LiteralPath $_ }
if ($job.isAlone) {
  # As it is stored, so that the other entries keep their %VARIABLES%.
  $entries = (Get-Item HKCU:\Environment).GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';'
  $others = @($entries | Where-Object { $_.Replace('\', '/').TrimEnd('/') -ne "$($job.prefix)/bin" })
  if ($others.Count -lt $entries.Count) {
    Set-ItemProperty HKCU:\Environment -Name Path -Value ($others -join ';') -Type ExpandString
  }
}
