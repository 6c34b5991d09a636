steps:
  - {command: menu, path: Branch > Create}
  - {command: type, target: Name, text: "{{branch}}"}
  - {command: uncheck, target: Checkout After Creation}
  - {command: click, target: Create, expect: {gone: Create New Branch}}
