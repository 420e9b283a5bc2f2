<#
.SYNOPSIS
Installs or upgrades oah on Windows, without admin rights. Works in Windows PowerShell 5.1.
.PARAMETER Version
That release, in place of the latest.
.PARAMETER Prefix
Gives PREFIX\bin\oah. The default is %LOCALAPPDATA%\Programs\oah.
.PARAMETER From
An https address or a folder that holds a release's files.
.PARAMETER Source
Build from source, with Deno or npx. It may be followed by a git URL, and is the default inside a clone.
.PARAMETER DryRun
Say what would be done, and change nothing.
.PARAMETER SkipTools
Do not offer to install git, the engines or gh.
.PARAMETER Yes
Agree to the change of your Path and to the missing tools.
#>
[CmdletBinding(PositionalBinding = $false)]
param(
  [string]$Version, [string]$Prefix, [string]$From, [switch]$Source, [Parameter(Position = 0)][string]$GitUrl,
  [switch]$DryRun, [switch]$SkipTools, [switch]$Yes
)

$Repository = '@OAH_REPOSITORY_URL@'
$DenoVersion = '2.9.6'

function Stop-Install([int]$Exit, [string]$Code, [string]$Message, [string]$Next) {
  $refusal = New-Object System.Exception "${Code}: $Message`nNext: $Next"
  $refusal.Data['exit'] = $Exit
  throw $refusal
}
function Stop-Misuse([string]$Message) { Stop-Install 2 OAH_USAGE $Message 'Get-Help .\install.ps1 -Detailed' }
function Find-Program([string]$Name) {
  Get-Command $Name -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
}

function Test-Agreed([string]$Question) {
  if ($Yes) { return $true }
  if ([Console]::IsInputRedirected) { return $false }
  (Read-Host "$Question [Y/n]") -match '^(y.*)?$'
}

# Everything that differs between systems, as values.
function Get-Machine {
  if ([Environment]::OSVersion.Platform -ne 'Win32NT') { return @{ System = 'other' } }
  $arch = $env:PROCESSOR_ARCHITEW6432, $env:PROCESSOR_ARCHITECTURE | Where-Object { $_ } | Select-Object -First 1
  # By its full path, since Git's tar may come first.
  @{ System = 'windows'; Arch = $arch; Build = [Environment]::OSVersion.Version.Build; Tar = "$env:SystemRoot\System32\tar.exe" }
}

function Get-Target($Machine) {
  if ($Machine.System -ne 'windows') {
    Stop-Install 69 OAH_INSTALL_UNSUPPORTED 'This installer is for Windows.' 'Run install.sh.'
  }
  # Windows 11 on Arm runs x64 programs.
  $fits = $Machine.Arch -eq 'AMD64' -or ($Machine.Arch -eq 'ARM64' -and $Machine.Build -ge 22000)
  if (-not $fits -or $Machine.Build -lt 19045) {
    Stop-Install 69 OAH_INSTALL_UNSUPPORTED "There is no oah for Windows build $($Machine.Build) on $($Machine.Arch)." `
      'Use 64-bit Windows 11, or Windows 10 22H2 on x64.'
  }
  'windows-x64'
}

# The user's Path as it is stored. [Environment] would expand its %VARIABLES% for good.
function Get-UserPath { (Get-Item HKCU:\Environment).GetValue('Path', '', 'DoNotExpandEnvironmentNames') }
function Set-UserPath([string]$Value) {
  Set-ItemProperty HKCU:\Environment -Name Path -Value $Value -Type ExpandString
  # Setting a variable this way tells Explorer to read them all again.
  [Environment]::SetEnvironmentVariable('OAH_INSTALLING', '1', 'User')
  [Environment]::SetEnvironmentVariable('OAH_INSTALLING', [NullString]::Value, 'User')
}

function Get-Origin {
  if ($From -and ($Source -or $GitUrl)) { Stop-Misuse 'Give -From or -Source, not both.' }
  if ($GitUrl -and -not $Source) { Stop-Misuse "$GitUrl follows no flag." }
  if ($From) { return @{ From = $From.TrimEnd('/') } }
  if ($GitUrl) { return @{ GitUrl = $GitUrl } }
  if ($PSScriptRoot -and (Test-Path -LiteralPath "$PSScriptRoot/scripts/package.ts")) { return @{ Clone = $PSScriptRoot } }
  if ($Repository -notmatch '^http') {
    Stop-Misuse 'This copy of the installer names no release. Give -From URL|DIR or -Source GIT_URL.'
  }
  if ($Source) { return @{ GitUrl = $Repository } }
  if ($Version) { return @{ From = "$Repository/releases/download/v$Version" } }
  @{ From = "$Repository/releases/latest/download" }
}

# Windows PowerShell turns a program's stderr into an error, so only its exit code is asked.
function Invoke-Program([string]$Folder, $Program, [string[]]$Arguments) {
  $ErrorActionPreference = 'Continue'
  $global:LASTEXITCODE = 1
  Push-Location -LiteralPath $Folder
  try { & $Program @Arguments } catch { Write-Host $_ } finally { Pop-Location }
}

function Build-Package($Origin, [string]$Work) {
  $clone = $Origin.Clone
  if ($Origin.GitUrl) {
    $clone = Join-Path $Work source
    $branch = @(if ($Version) { '--branch', "v$Version" })
    Invoke-Program $PWD.Path git (@('clone', '--quiet') + $branch + @('--', $Origin.GitUrl, $clone)) | Out-Host
    if ($LASTEXITCODE) { Stop-Install 69 OAH_INSTALL_DOWNLOAD_FAILED 'The source could not be cloned.' 'See the output above.' }
  }
  $program, $first = (Find-Program deno), @()
  if (-not $program -or "$(& $program --version)" -notlike "deno $DenoVersion *") {
    $program, $first = (Find-Program npx), @('-y', "deno@$DenoVersion")
  }
  if (-not $program) { Stop-Install 69 OAH_INSTALL_BUILD_FAILED "Building needs Deno $DenoVersion, or Node's npx." 'Install one.' }
  $built = Join-Path $Work built
  Invoke-Program $clone $program ($first + @('task', '--quiet', 'package', '--out', $built)) | Out-Host
  if ($LASTEXITCODE) { Stop-Install 69 OAH_INSTALL_BUILD_FAILED 'The build failed.' 'See the output above.' }
  $built
}

function Receive-File([string]$Place, [string]$Name, [string]$Work) {
  $isAddress = $Place -match '://'
  # The checksums come the same way as the archive, so that way must not be open to tampering.
  if ($isAddress -and $Place -notmatch '^https://' -and -not ([uri]$Place).IsLoopback) {
    Stop-Misuse '-From takes a folder or an https address.'
  }
  $path = Join-Path $Work $Name
  try {
    if (-not $isAddress) { return Copy-Item -LiteralPath (Join-Path $Place $Name) -Destination $path }
    [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
    (New-Object Net.WebClient).DownloadFile("$Place/$Name", $path)
  } catch {
    Stop-Install 69 OAH_INSTALL_DOWNLOAD_FAILED "$Place/$Name could not be fetched whole. Nothing was installed." `
      'Check the address and the connection, then run the installer again.'
  }
}

# Leaves the release in WORK\oah. Nothing is unpacked before its checksum is known to be right.
function Receive-Verified([string]$Place, [string]$Target, [string]$Work, [string]$Tar) {
  Receive-File $Place SHA256SUMS $Work
  $sums = @{}
  foreach ($line in Get-Content -LiteralPath (Join-Path $Work SHA256SUMS)) {
    if ($line -match '^([0-9a-f]{64}) [ *](\S+)') { $sums[$Matches[2]] = $Matches[1] }
  }
  $archive = "oah-$Target.tar.gz", "oah-portable-$Target.tar.gz" | Where-Object { $sums[$_] } | Select-Object -First 1
  if (-not $archive) {
    Stop-Install 69 OAH_INSTALL_UNSUPPORTED "$Place/SHA256SUMS lists no oah for $Target." 'Check the address, or build it with -Source.'
  }
  Receive-File $Place $archive $Work
  if ((Get-FileHash -Algorithm SHA256 -LiteralPath (Join-Path $Work $archive)).Hash -ne $sums[$archive]) {
    Stop-Install 1 OAH_INSTALL_CHECKSUM "$archive does not match SHA256SUMS. Nothing was installed." `
      'Run the installer again. If it still fails, do not use that file.'
  }
  Write-Host "Verified $archive"
  # A relative name, since tar.exe garbles arguments that the code page lacks.
  Invoke-Program $Work $Tar @('-xzf', $archive) | Out-Host
  if ($LASTEXITCODE) { Stop-Install 69 OAH_IO_FAILED "$archive could not be unpacked." "Check the free space in $Prefix." }
}

function Get-Launcher([string]$Folder) {
  'oah.exe', 'bin/oah.cmd' | ForEach-Object { Join-Path $Folder $_ } | Where-Object { Test-Path -LiteralPath $_ } |
    Select-Object -First 1
}

# A running program cannot be replaced, but can be renamed; and a virus scanner may hold a new file for a moment.
function Move-IntoPlace([string]$Path, [string]$Folder) {
  $place = Join-Path ([IO.Directory]::CreateDirectory($Folder).FullName) (Split-Path -Leaf $Path)
  for ($attempt = 1; ; $attempt++) {
    $aside = "$place.$([guid]::NewGuid().ToString('N')).old"
    try {
      if ([IO.File]::Exists($place)) { [IO.File]::Move($place, $aside) }
      [IO.File]::Move($Path, $place)
      return
    } catch {
      if ([IO.File]::Exists($aside)) { [IO.File]::Move($aside, $place) }
      if ($attempt -eq 8) { throw }
      Start-Sleep -Milliseconds (100 * $attempt)
    }
  }
}

# A file that is still in use stays until the next upgrade.
function Remove-Unused($Files) {
  foreach ($file in $Files) { Remove-Item -LiteralPath $file -Force -ErrorAction SilentlyContinue }
}

# Chunks are named by their content, so main.js switches versions in one step. The last version's chunks stay
# for the runs that are under way.
function Install-Portable([string]$New) {
  $package = Join-Path $Prefix lib/oah
  $files = @(Get-ChildItem -LiteralPath "$New/lib" | Sort-Object { $_.Name -eq 'main.js' })
  $last = @(Get-Content -LiteralPath "$package/files.txt" -ErrorAction SilentlyContinue)
  $isSameVersion = -not ($files.Name | Where-Object { $last -notcontains $_ })
  $keep = @($files.Name) + $last
  Get-ChildItem -LiteralPath "$New/bin" | ForEach-Object { Move-IntoPlace $_.FullName "$package/bin" }
  $files | ForEach-Object { Move-IntoPlace $_.FullName "$package/lib" }
  [IO.File]::WriteAllLines("$package/files.txt", [string[]]$files.Name)
  # One for cmd and PowerShell, one for Git's shell.
  [IO.File]::WriteAllText("$Prefix/bin/oah.cmd", "@`"%~dp0..\lib\oah\bin\oah.cmd`" %*`r`n")
  [IO.File]::WriteAllText("$Prefix/bin/oah", "#!/bin/sh`nexec `"`$(dirname `"`$0`")/../lib/oah/bin/oah`" `"`$@`"`n")
  if (Test-Path -LiteralPath "$Prefix/bin/oah.exe") {
    [IO.File]::Move("$Prefix/bin/oah.exe", "$Prefix/bin/oah.exe.$([guid]::NewGuid().ToString('N')).old")
  }
  Remove-Unused (Get-ChildItem -LiteralPath "$package/lib" |
      Where-Object { $keep -notcontains $_.Name -and ($_.Name -like '*.old' -or -not $isSameVersion) }).FullName
  "$package/bin/oah.cmd"
}

# Returns the program to run.
function Install-Files([string]$New) {
  'LICENSE', 'THIRD_PARTY_NOTICES.md' | ForEach-Object { Move-IntoPlace "$New/$_" "$Prefix/lib/oah" }
  if (Test-Path -LiteralPath "$New/oah.exe") {
    Move-IntoPlace "$New/oah.exe" "$Prefix/bin"
    Remove-Unused "$Prefix/bin/oah.cmd", "$Prefix/bin/oah"
    "$Prefix/bin/oah.exe"
  } else { Install-Portable $New }
  $own = "$Prefix/bin", "$Prefix/lib/oah", "$Prefix/lib/oah/bin" | Where-Object { Test-Path -LiteralPath $_ }
  $old = Get-ChildItem -LiteralPath $own | Where-Object { $_.Name -match '\.[0-9a-f]{32}\.old$' }
  Remove-Unused $old.FullName
}

# The folder in which a new terminal, which reads Path from the registry, first finds an oah.
function Find-InNewTerminal {
  "$([Environment]::GetEnvironmentVariable('Path', 'Machine'));$(Get-UserPath)" -split ';' |
    ForEach-Object { [Environment]::ExpandEnvironmentVariables($_).Trim('"').TrimEnd('\', '/') } |
    Where-Object { $_ -and ([IO.File]::Exists("$_/oah.exe") -or [IO.File]::Exists("$_/oah.cmd")) } | Select-Object -First 1
}

function Confirm-OnPath([string]$Bin) {
  if ((Find-InNewTerminal) -eq $Bin) { return }
  $entries = @((Get-UserPath) -split ';' | Where-Object { $_ -and $_ -ne $Bin })
  if (Test-Agreed "Put $Bin on your Path?") { Set-UserPath ((@($Bin) + $entries) -join ';') }
  if ((Find-InNewTerminal) -eq $Bin) { return Write-Host 'A new terminal finds oah.' }
  Write-Host "OAH_INSTALL_NOT_ON_PATH: A new terminal will not find this oah. Put $Bin first on your Path."
}

function Install-Oah($Machine) {
  $ErrorActionPreference = 'Stop'
  $Version = $Version -replace '^v'
  if ($Version -match '[^0-9A-Za-z.-]') { Stop-Misuse "$Version is not a version." }
  $target = Get-Target $Machine
  if (-not $Prefix) { $Prefix = Join-Path $env:LOCALAPPDATA Programs/oah }
  $Prefix = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Prefix)
  $bin = Join-Path $Prefix bin
  $origin = Get-Origin
  if ($DryRun) {
    if ($origin.From) { Write-Host "Would download and verify oah for $target from $($origin.From)" }
    else { Write-Host "Would build oah from $($origin.GitUrl)$($origin.Clone)" }
    return Write-Host "Would install it in $bin, see that a new terminal finds it, and run oah doctor."
  }
  # Inside the prefix, so that installing is a rename.
  $work = [IO.Directory]::CreateDirectory((Join-Path $bin ".oah-install.$([guid]::NewGuid().ToString('N').Substring(0, 8))")).FullName
  try {
    $place = if ($origin.From) { $origin.From } else { Build-Package $origin $work }
    Receive-Verified $place $target $work $Machine.Tar
    $found = Invoke-Program $work (Get-Launcher "$work/oah") @('--version')
    if ($LASTEXITCODE) {
      Stop-Install 69 OAH_INSTALL_UNSUPPORTED 'This oah does not start here. Nothing was installed.' 'See the output above.'
    }
    if ($Version -and $found -ne "oah $Version") {
      Stop-Install 1 OAH_INSTALL_WRONG_VERSION "That is $found, not $Version. Nothing was installed." 'Check -Version and -From.'
    }
    $program = Install-Files "$work/oah"
  } finally {
    Remove-Item -LiteralPath $work -Recurse -Force -ErrorAction SilentlyContinue
  }
  Write-Host "Installed $found in $bin"
  Confirm-OnPath $bin
  $env:PATH = "$bin$([IO.Path]::PathSeparator)$env:PATH"
  $flags = @('doctor'; if (-not $SkipTools) { '--install'; if ($Yes) { '--yes' } })
  # Outside any project, whose config could name other programs to start.
  Invoke-Program ([IO.Path]::GetPathRoot($bin)) $program $flags
  if ($LASTEXITCODE) { Write-Host 'oah is installed, but needs what is named above before it can work on a task.' }
  Write-Host 'Next, in a new terminal: oah demo; or in your project: oah init, then oah run "what you want"'
}

# Returns nothing but the output of `oah doctor`; the result is in $LASTEXITCODE.
function Invoke-Installer($Machine) {
  try {
    Install-Oah $Machine
    $global:LASTEXITCODE = 0
  } catch {
    $exit = $_.Exception.Data['exit']
    $unforeseen = "OAH_IO_FAILED: $_`nNext: Check free space and permissions, then run the installer again."
    [Console]::Error.WriteLine($(if ($exit) { $_.Exception.Message } else { $unforeseen }))
    $global:LASTEXITCODE = if ($exit) { $exit } else { 69 }
  }
}

# Dot-sourced, this only defines its functions. Piped into iex, `exit` would close the user's window.
if ($MyInvocation.InvocationName -ne '.') {
  Invoke-Installer (Get-Machine)
  if ($PSCommandPath) { exit $LASTEXITCODE }
}
