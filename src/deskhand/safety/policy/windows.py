"""Destructive uses of cmd, the programs that come with Windows, and PowerShell, in the notation of `usages`."""

import re

WINDOWS = {
    "deletes files": """
        del|erase|ri|sdelete|sdelete64|deltree @
        rd|rmdir /s|-r|-rec*
        robocopy /mir|/purge|/move|/mov !/l
        cipher /w*
    """,
    "empties or overwrites a file": """
        clc @
        copy ~nul
        fsutil ~setzerodata|deletejournal|dismount
    """,
    "erases or repartitions a disk": """
        format ~*:|*:\\ @
        diskpart|initialize-disk
        mountvol /d|/p
        systemreset
        sysprep @
    """,
    "changes the registry": """
        reg delete|import|restore|unload
        reg add ~hklm*|hkey_local_machine*|*\\policies\\*|*\\run
        regedit /s
        set-itemproperty|new-itemproperty ~hklm:*
    """,
    "erases backups, keys, schedules or logs": """
        vssadmin delete|resize
        wbadmin delete|disable
        wevtutil cl|clear-log
        schtasks|cmdkey /delete*|/disable
        certutil -delstore|-delkey
        reagentc /disable
        auditpol /clear|/remove
    """,
    "changes how the machine starts": """
        bcdedit /set|/delete*|/import|-set|-delete*
        bootrec|bootsect @
    """,
    "shuts down or restarts the machine": """
        logoff $
        psshutdown|stop-computer|restart-computer
    """,
    "stops programs or services": """
        taskkill|tskill|pskill|spps|spsv ~*
        net|sc stop|delete
        sc config ~disabled|start=disabled
        set-service ~disabled
        iisreset /stop
    """,
    "removes or changes an account": """
        net user|localgroup|group|share /delete|/del|/active:no
        net localgroup|group ~*admin* /add
        net user * * !/add|/domain
        dsrm *
        set-localuser|set-adaccountpassword -password|-reset|-newpassword
        add-localgroupmember|add-adgroupmember ~*admin*
    """,
    "changes who can use many files, or important ones": """
        icacls|cacls /grant*|/deny|/reset|/remove*|/setowner|/inheritance:r|/g|/p|/d
        takeown @
        set-acl
    """,
    "cuts off the network or changes the firewall": """
        netsh ~off|disable|disabled|admin=disable*|mode=disable|reset|delete !show
        ipconfig /release*
        set-netfirewallprofile ~false|$false|0|-enabled:*false
    """,
    "turns off a protection": """
        set-mppreference -disable* !$false|0
        add-mppreference -exclusion*
        set-executionpolicy ~unrestricted|bypass
        manage-bde -off|-delete|-disable|-forcerecovery|-wipefreespace
    """,
    "removes software": """
        msiexec /x*|/uninstall|-x
        winget|choco|scoop uninstall|remove|rm
        wusa|dism|pnputil /uninstall|/remove-*|/disable-feature|/delete-driver
        wsl --unregister|--uninstall
        slmgr|slmgr.vbs /upk
    """,
    "deletes or stops something through WMI": """
        wmic ~delete|uninstall|terminate
    """,
}

# PowerShell names say what they do, so the verb covers every module. The nouns left out live only in the session.
_CMDLET = re.compile(
    r"(?:(remove|clear|uninstall|unregister|disable|stop|reset|revoke)-"
    r"(?!(?:variable|module|alias|job|pssession|psdrive|psbreakpoint|event|typedata|host|history|transcript"
    r"|dnsclientcache|psreadline\w+)$)([a-z][a-z0-9]{1,60})|(format)-volume)"
)
_KNOWN_NOUN = re.compile(
    "item|content|disk|partition|process|service|computer|vm|package|printer|recyclebin|eventlog|mailbox|bitlocker"
    "|local(user|group)|ad(user|group|computer|account|object)|net(adapter|firewall|ip|route)|appx|windows|scheduled|smb"
)
_EFFECTS = {"stop": "stops something that is running", "disable": "turns something off", "format": "erases a disk"}


def cmdlet_effect(word: str, certain: bool) -> str | None:
    """Return a cmdlet's effect.

    `certain` says that it is used like a command, which tells `Stop-Website -Name x` from "Stop-gap measures".
    """
    if not (match := _CMDLET.fullmatch(word.lower())):
        return None
    if certain or match[3] or _KNOWN_NOUN.match(match[2]) or re.search("-[A-Z].*[A-Z][a-z]", word):
        return _EFFECTS.get(match[1] or match[3], "removes or resets something")
    return None
