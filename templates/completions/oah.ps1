# In $PROFILE: oah completions powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName oah -ScriptBlock {
  param($word, $command, $cursor)
  $length = $cursor - $command.Extent.StartOffset
  # Only plain words go on, since oah.cmd is started through cmd.exe.
  $line = "$command".PadRight($length).Substring(0, $length) -replace '[^\w .-]', '_'
  oah __complete $line 2>$null | ForEach-Object {
    $text, $about = $_ -split "`t", 2
    [System.Management.Automation.CompletionResult]::new($text, $text, 'ParameterValue', $about)
  }
}
