steps:
  - {command: press, key: ctrl+home}
  - {command: menu, path: Search > Replace}
  - {command: type, target: Find What, text: "{{old}}"}
  - {command: type, target: Replace With, text: "{{new}}"}
  - {command: click, target: Find Next}
  - {command: click, target: {text: Replace, kind: button}, expect: could not be found}
  - {command: click, target: OK}
  - {command: click, target: Cancel, expect: {gone: Find What}}
  - {command: menu, path: File > Save}
