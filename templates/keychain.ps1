# Prints one generic credential. Windows has no command that reads back what cmdkey stored.
$ErrorActionPreference = 'Stop'
Add-Type -Namespace Oah -Name Keychain -MemberDefinition @'
[StructLayout(LayoutKind.Sequential)]
public struct Credential {
  public int Flags, Type;
  public IntPtr TargetName, Comment;
  public long LastWritten;
  public int BlobSize;
  public IntPtr Blob;
}

[DllImport("advapi32.dll", CharSet = CharSet.Unicode, SetLastError = true)]
static extern bool CredReadW(string target, int type, int flags, out IntPtr found);

[DllImport("advapi32.dll")]
static extern void CredFree(IntPtr found);

public static int Print(string target) {
  IntPtr found;
  if (!CredReadW(target, 1, 0, out found)) return Marshal.GetLastWin32Error() == 1168 ? 44 : 1;
  var credential = (Credential)Marshal.PtrToStructure(found, typeof(Credential));
  if (credential.BlobSize > 0) Console.Out.Write(Marshal.PtrToStringUni(credential.Blob, credential.BlobSize / 2));
  CredFree(found);
  return 0;
}
'@ -WarningAction SilentlyContinue
exit [Oah.Keychain]::Print("oah:$env:OAH_KEY_NAME")
