steps:
  - {command: click, target: New item, expect: "Insert: orders"}
  - {command: type, target: {kind: field, row: number}, text: "{{number}}"}
  - {command: type, target: customer, text: "{{customer}}"}
  - {command: type, target: price, text: "{{price}}"}
  - {command: click, target: Save, expect: has been inserted}
