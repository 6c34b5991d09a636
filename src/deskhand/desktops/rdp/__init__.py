"""An RDP server as a desktop. FreeRDP speaks the protocol, in a private X display that we work as we would `local`."""

from deskhand.desktops.rdp.opener import connect

__all__ = ["connect"]
