"""The MCP server.

`tools` says what a client is offered and `server` dispatches its calls. A call starts an operation on one of the
`desktops`: a task or a routine (`tasks`), or one action of a `session`. `follow` ties the call to that operation.
"""
