steps:
  - {command: menu, path: Sheet > Rename Sheet}
  - {command: type, target: Name, text: "{{name}}"}
  - {command: click, target: OK, expect: {gone: Rename Sheet}}
  - {command: menu, path: File > Save}
