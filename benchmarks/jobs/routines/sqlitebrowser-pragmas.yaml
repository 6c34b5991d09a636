steps:
  - {command: click, target: Edit Pragmas}
  - {command: type, target: User Version, text: "{{version}}"}
  - {command: select, target: Journal Mode, option: "{{mode}}"}
  - {command: click, target: Save}
