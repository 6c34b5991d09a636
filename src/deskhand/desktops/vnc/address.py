"""An address of one of the schemes that lead to a VNC server."""

from deskhand.core.address import Address, VncOptions

VncAddress = Address[VncOptions]
