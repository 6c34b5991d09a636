steps:
  - {command: menu, path: Branch > Create}
  - {command: type, target: Name, text: "{{branch}}"}
  - {command: click, target: Checkout After Creation}  # `uncheck` cannot make out this theme's tick
  - {command: click, target: Create, expect: {gone: Create New Branch}}
