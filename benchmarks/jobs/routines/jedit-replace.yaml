steps:
  - {command: menu, path: Search > Find}
  - {command: type, target: Search for, text: "{{old}}"}
  - {command: type, target: Replace with, text: "{{new}}"}
  - {command: click, target: Replace All}
  - {command: click, target: Close, expect: {gone: Search for}}
  - {command: menu, path: File > Save}
