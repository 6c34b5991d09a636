description: Replace a word throughout the document in Mousepad, and save
params: {old: null, new: null}
steps:
  - {command: menu, path: Search > Find and Replace}
  - {command: type, target: Search for, text: "{{old}}"}
  - {command: type, target: Replace with, text: "{{new}}"}
  - {command: check, target: Match case}
  - {command: check, target: Replace all in}
  - {command: click, target: Replace All}
  - {command: click, target: Close, expect: {gone: Search for}}
  - {command: menu, path: File > Save}
