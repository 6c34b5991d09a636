description: Rename a file in the folder that Thunar shows
params: {old: null, new: null}
steps:
  - {command: menu, target: "{{old}}", path: Rename}
  - {command: type, target: Enter the new name, text: "{{new}}"}
  - {command: click, target: Rename, expect: {text: "{{new}}", gone: Enter the new name}}
